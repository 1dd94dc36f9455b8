"""Scenes on land. Each paints from the far distance to the foreground."""

import numpy as np

from etourism.landscapes import figures
from etourism.landscapes.canvas import Canvas, Colour, Profile, colour, mix
from etourism.landscapes.skies import Light, birds, paint_sky

PINE, MEADOW, SAND, GRASSLAND = map(colour, ("#1d6b56", "#6aa544", "#e8954a", "#b9923c"))


def hills(
    canvas: Canvas, light: Light, ground: Colour, level: float, nearness: float, rise: float = 0.06
) -> Profile:
    profile = level + rise * canvas.noise(1.7, 2 if nearness > 0.45 else 4)
    fill = light.on(ground, nearness)
    canvas.land(profile, fill, mix(fill, light.horizon, 0.5 * (1 - nearness)), 0.16)
    return profile


def countryside(canvas: Canvas, light: Light) -> None:
    paint_sky(canvas, light, 0.56)
    hills(canvas, light, MEADOW, 0.5, 0.1, 0.08)
    hills(canvas, light, MEADOW, 0.58, 0.35)
    ridge, x = hills(canvas, light, colour("#c4b548"), 0.67, 0.62, 0.05), canvas.across(0.3, 0.7)
    for tree in (-0.2, -0.15, -0.1, 0.13, 0.18):
        foot = canvas.height_at(ridge, x + tree) + 0.01
        figures.cypress(canvas, x + tree, foot, canvas.between(0.1, 0.16), light.on(PINE, 0.85))
    wall, roof = mix(colour("#fbe8c8"), light.distance, light.dimness / 2), light.on(colour("#c9562f"), 0.8)
    for side, height in ((0.045, 0.08), (-0.01, 0.12)):
        figures.house(
            canvas, x + side, canvas.height_at(ridge, x) - 0.01, height, wall, roof, light.on(PINE, 0.9)
        )
    field, vanishing = hills(canvas, light, colour("#a3b545"), 0.72, 0.75, 0.03), canvas.across(0.3, 0.7)
    vine = light.on(colour(("#2f7a3c", "#7a4fa8", "#3f7d2c")[canvas.random.integers(3)]), 0.88)
    for start in np.arange(-0.1, canvas.width + 0.1, 0.075):
        top = canvas.height_at(field, start) + 0.012
        for along in np.linspace(0, 1, 26) ** 1.6:
            size = (0.008 + 0.042 * along) * canvas.between(0.85, 1.15)
            canvas.oval(start + (start - vanishing) * 2.2 * along, top + 0.34 * along, size, size * 0.8, vine)


def desert(canvas: Canvas, light: Light) -> None:
    paint_sky(canvas, light, 0.6)
    hills(canvas, light, SAND, 0.56, 0.2, 0.04)
    for level, nearness in ((0.62, 0.45), (0.72, 0.65), (0.86, 0.85)):
        crest_x = canvas.across(0.15, 0.85)
        profile = level + 0.05 - 0.17 * np.exp(-np.abs(canvas.xs - crest_x) / 0.38) + 0.015 * canvas.noise(2)
        fill = mix(light.on(SAND, nearness), SAND, 0.45)
        canvas.land(profile, mix(fill, light.horizon, 0.25), fill)
        down = np.linspace(1, 0, 40)
        crest = (
            crest_x + 0.13 * np.sin(down * 7) * down**0.6 + 0.1 * down,
            canvas.height_at(profile, crest_x) + down * 0.6,
        )
        flank = canvas.xs >= crest_x
        outline = [
            *zip(canvas.xs[flank], profile[flank], strict=True),
            (canvas.width, 1.2),
            *zip(*crest, strict=True),
        ]
        canvas.polygon(outline, (*mix(light.shadow, colour("#8a2f1d"), 0.6), 95))
    _balloons(canvas, int(canvas.random.integers(0, 4)))


def _balloons(canvas: Canvas, count: int) -> None:
    for place, code in enumerate(("#d9452f", "#17808a", "#e9a421")[:count]):
        x = canvas.width * (0.2 + 0.27 * ((place + 2) % 3) + canvas.between(0, 0.1))
        figures.balloon(
            canvas, x, canvas.between(0.3, 0.42), 0.2 / (1 + place * 0.7), colour(code), colour("#fff1d8")
        )


def savanna(canvas: Canvas, light: Light) -> None:
    paint_sky(canvas, light, 0.7)
    volcano = 0.72 - np.minimum(0.24, 0.32 * np.exp(-np.abs(canvas.xs - canvas.across(0.2, 0.8)) / 0.35))
    canvas.land(volcano + 0.006 * canvas.noise(14, 2), light.on(GRASSLAND, 0.12), light.horizon, 0.18)
    plain = hills(canvas, light, GRASSLAND, 0.74, 0.5, 0.01)
    for x in canvas.random.uniform(0, canvas.width, 4):
        figures.acacia(
            canvas, x, canvas.height_at(plain, x), canvas.between(0.04, 0.08), light.on(PINE, 0.55)
        )
    hills(canvas, light, GRASSLAND, 0.81, 0.7, 0.015)
    dark, side = light.on(colour("#3a3218"), 1), canvas.random.choice([0.24, 0.76])
    ground = hills(canvas, light, colour("#5c4a1c"), 0.9, 1, 0.015)
    figures.acacia(canvas, side * canvas.width, 0.91, canvas.between(0.42, 0.52), dark)
    for step, height in ((0, 0.3), (-0.17, 0.19)):
        x = (0.5 + (0.5 - side) * 0.75) * canvas.width + step
        figures.giraffe(canvas, x, canvas.height_at(ground, x) + 0.01, height, dark)
    birds(canvas, dark)


def pagodas(canvas: Canvas, light: Light) -> None:
    paint_sky(canvas, light, 0.62)
    for level, nearness in ((0.5, 0.08), (0.62, 0.3), (0.74, 0.55)):
        hills(canvas, light, PINE, level, nearness, 0.11)
    x, fill = canvas.across(0.3, 0.7), light.on(colour("#8c2f2a"), 0.92)
    figures.pagoda(canvas, x, 0.8, canvas.between(0.5, 0.6), fill)
    ground = 0.97 - 0.17 * np.exp(-(((canvas.xs - x) / 0.45) ** 2))
    canvas.land(ground, light.on(PINE, 0.95), light.on(PINE, 1))
    crown = mix(
        colour(("#f59ab4", "#e8683a", "#4f9a5a")[canvas.random.integers(3)]), light.shadow, light.dimness / 2
    )
    for side in (-0.52, -0.3, 0.33, 0.58):
        foot = canvas.height_at(ground, x + side)
        canvas.line([(x + side, foot + 0.02), (x + side, foot - 0.08)], 0.01, light.on(PINE, 1))
        for dx, dy in canvas.random.normal(0, (0.04, 0.022), (45, 2)):
            canvas.oval(
                x + side + dx,
                foot - 0.1 + dy,
                0.02,
                0.016,
                mix(crown, light.horizon, canvas.between(0, 0.35)),
            )
    birds(canvas, light.shadow)


def palaces(canvas: Canvas, light: Light) -> None:
    paint_sky(canvas, light, 0.7)
    hills(canvas, light, SAND, 0.62, 0.12)
    x = canvas.across(0.4, 0.6)
    figures.palace(
        canvas, x, 0.75, canvas.between(0.46, 0.55), light.on(colour("#d9835a"), 0.75), light.horizon
    )
    for side in (-0.62, -0.5, 0.52, 0.66):
        figures.palm(canvas, x + side, 0.77, canvas.between(0.16, 0.26), side / 4, light.on(PINE, 0.88))
    hills(canvas, light, PINE, 0.755, 0.88, 0.006)
    canvas.reflect(0.78, light.zenith)
    birds(canvas, light.shadow)
