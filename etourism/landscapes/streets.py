"""Scenes of towns."""

import numpy as np

from etourism.landscapes import figures
from etourism.landscapes.canvas import Canvas, Colour, colour, mix
from etourism.landscapes.land import PINE, hills
from etourism.landscapes.skies import WHITE, Light, paint_sky
from etourism.landscapes.water import OCEAN, ripples

LAMP = colour("#ffd98a")
BRIGHTS = [colour(code) for code in ("#e0452f", "#f5a623", "#17918a", "#e8628c", "#7cb342")]
WALLS = [
    colour(code) for code in ("#f6c453", "#ee8866", "#fbeedb", "#e86f6f", "#8fc7c9", "#f7d9b0", "#fff7ea")
]


def city(canvas: Canvas, light: Light) -> None:
    sun_x = paint_sky(canvas, light, 0.72)
    centre = canvas.across(0.3, 0.7)
    for tallest, nearness in ((0.36, 0.12), (0.5, 0.45), (0.24, 0.85)):
        fill, left = light.on(colour("#3b6a94"), nearness), -0.02
        while left < canvas.width:
            width = canvas.between(0.045, 0.1)
            height = tallest * canvas.between(0.4, 1) * (0.4 + 0.7 * np.exp(-(((left - centre) / 0.45) ** 2)))
            top = 0.76 - height
            canvas.box(left, top, width, height, fill)
            if height > 0.26:
                canvas.box(left + width * 0.2, top - 0.025, width * 0.6, 0.03, fill)
                canvas.polygon(
                    [(left + width * 0.42, top), (left + width / 2, top - 0.1), (left + width * 0.58, top)],
                    fill,
                )
            for y in np.arange(top + 0.015, 0.74, 0.022) if nearness > 0.3 else ():
                for x in np.arange(left + 0.008, left + width - 0.01, 0.015):
                    if canvas.between(0, 1) < 0.45:
                        canvas.box(x, y, 0.006, 0.01, (*LAMP, 200) if light.dimness > 0.4 else (*WHITE, 110))
            left += width + canvas.between(-0.005, 0.015)
    canvas.reflect(0.76, light.zenith)
    ripples(canvas, light, 0.76, sun_x)
    figures.sailboat(canvas, canvas.across(0.15, 0.85), 0.9, 0.12, light.sun, light.shadow)


def harbour(canvas: Canvas, light: Light) -> None:
    sun_x = paint_sky(canvas, light, 0.66)
    hills(canvas, light, PINE, 0.58, 0.15, 0.1)
    summit = canvas.across(0.25, 0.75)
    slope = 0.8 - 0.38 * np.exp(-(((canvas.xs - summit) / 0.55) ** 2))
    canvas.land(slope, light.on(PINE, 0.55), light.on(PINE, 0.8))
    roof = mix(colour("#c2512f"), light.shadow, light.dimness * 0.5)
    window = LAMP if light.dimness > 0.6 else mix(light.shadow, light.distance, 0.3)
    for level in np.linspace(0.46, 0.77, 5):
        for x in np.arange(canvas.between(0, 0.08), canvas.width, 0.088):
            if canvas.height_at(slope, x) < level - 0.015:
                wall = mix(WALLS[canvas.random.integers(len(WALLS))], light.distance, light.dimness * 0.55)
                figures.house(canvas, x, level, canvas.between(0.1, 0.15), wall, roof, window)
                if canvas.between(0, 1) < 0.22:
                    figures.cypress(canvas, x + 0.045, level + 0.04, 0.15, light.on(PINE, 0.9))
    canvas.box(0, 0.775, canvas.width, 0.02, light.on(colour("#8a7458"), 0.85))
    canvas.reflect(0.79, mix(OCEAN, light.zenith, light.dimness))
    ripples(canvas, light, 0.79, sun_x)
    figures.sailboat(canvas, canvas.across(0.1, 0.9), 0.93, 0.15, light.sun, light.shadow)


def market(canvas: Canvas, light: Light) -> None:
    paint_sky(canvas, light, 0.66)
    for level, nearness in ((0.6, 0.1), (0.72, 0.4)):
        wall, roof = light.on(colour("#d98a6a"), nearness), light.on(colour("#8c3b2a"), nearness + 0.1)
        for x in np.arange(canvas.between(-0.1, 0), canvas.width + 0.1, 0.15):
            figures.house(canvas, x, level, canvas.between(0.17, 0.3), wall, roof, mix(wall, LAMP, 0.7))
    canvas.wash(0.8, 1, [light.on(colour("#8a6a55"), 0.7), light.on(colour("#5a4038"), 1)])
    for left in np.arange(canvas.between(-0.3, -0.05), canvas.width, 0.47):
        _stall(canvas, light, left, BRIGHTS[canvas.random.integers(len(BRIGHTS))])
    for start, size in ((canvas.between(0.14, 0.22), 0.02), (canvas.between(0, 0.06), 0.034)):
        along = canvas.xs / canvas.width
        string = start + 0.5 * along * (1 - along) + canvas.between(-0.08, 0.08) * along
        canvas.line(zip(canvas.xs, string, strict=True), 0.003, light.shadow)
        for x in np.arange(canvas.between(0, 0.1), canvas.width, size * 5.5):
            y, fill = canvas.height_at(string, x), BRIGHTS[canvas.random.integers(4)]
            canvas.box(x - size * 0.35, y, size * 0.7, size * 2.55, light.shadow)
            for width, glow in ((1, 0), (0.68, 0.3), (0.3, 0.65)):
                canvas.oval(x, y + size * 1.3, size * width, size * 1.08, mix(fill, LAMP, glow))


def _stall(canvas: Canvas, light: Light, left: float, fill: Colour) -> None:
    wood = light.on(colour("#7a4a2c"), 0.85)
    canvas.box(left + 0.02, 0.66, 0.36, 0.28, wood)
    canvas.box(left + 0.032, 0.66, 0.336, 0.17, mix(LAMP, wood, 0.25))
    for heap in np.linspace(0.085, 0.315, 3):
        fruit = BRIGHTS[canvas.random.choice([0, 1, 4])]
        for row in range(3):
            for place in np.arange(4 - row) - (3 - row) / 2:
                ripe = mix(fruit, figures.BLACK, canvas.between(0, 0.18))
                canvas.oval(left + heap + place * 0.025, 0.818 - row * 0.02, 0.0135, 0.0135, ripe)
    for stripe in range(8):
        cloth, x, top = fill if stripe % 2 else WALLS[2], left + stripe * 0.05, left + 0.04 + stripe * 0.04
        canvas.oval(x + 0.025, 0.68, 0.025, 0.025, mix(cloth, light.shadow, 0.15))
        canvas.polygon([(top, 0.58), (top + 0.04, 0.58), (x + 0.05, 0.68), (x, 0.68)], cloth)
