"""Scenes by, on and under the water."""

import numpy as np

from etourism.landscapes import figures
from etourism.landscapes.canvas import Canvas, colour, mix
from etourism.landscapes.land import PINE
from etourism.landscapes.skies import WHITE, Light, birds, paint_sky

OCEAN, LAGOON = map(colour, ("#0d7fb0", "#3fd6cb"))
REEF_WATERS = (
    ("#6fe6dc", "#1296bd", "#0a3a78"),
    ("#8fdcf5", "#1f7fd0", "#13286b"),
    ("#9af0cf", "#12a0a0", "#07455c"),
)
CORALS = [colour(code) for code in ("#ff7b6b", "#ffb454", "#f26bab", "#b68cf2", "#ffd9a0")]


def ripples(canvas: Canvas, light: Light, shore: float, sun_x: float) -> None:
    for down in canvas.random.random(70) ** 1.5:
        x = (
            sun_x + canvas.random.normal(0, 0.03 + 0.09 * down)
            if canvas.between(0, 1) < 0.6
            else canvas.across()
        )
        length = canvas.between(0.01, 0.03) * (1 + 2 * down)
        canvas.oval(x, shore + 0.008 + down * (1 - shore), length, 0.0012 + 0.002 * down, (*light.sun, 105))


def _islands(canvas: Canvas, light: Light, shore: float, height: float, nearness: float, count: int) -> None:
    rise = np.zeros_like(canvas.xs)
    for _ in range(count):
        away = (canvas.xs - canvas.across()) / canvas.between(0.07, 0.17)
        rise = np.maximum(rise, height * canvas.between(0.45, 1) * np.exp(-(np.abs(away) ** 3)))
    fill = light.on(PINE, nearness)
    canvas.land(
        shore + 0.004 - rise * (1 + 0.07 * canvas.noise(22, 3)), fill, mix(fill, light.horizon, 0.3), 0.05
    )


def beach(canvas: Canvas, light: Light) -> None:
    shore = canvas.between(0.54, 0.6)
    sun_x = paint_sky(canvas, light, shore)
    _islands(canvas, light, shore, 0.11, 0.35, 3)
    deep, shallow = mix(OCEAN, light.distance, light.dimness), mix(LAGOON, light.middle, light.dimness * 0.8)
    canvas.wash(shore, 0.88, [deep, shallow, mix(shallow, light.horizon, 0.5)])
    ripples(canvas, light, shore, sun_x)
    figures.sailboat(canvas, canvas.across(0.35, 0.65), shore + 0.05, 0.08, light.sun, light.shadow)
    side = canvas.random.choice([-1, 1])
    edge = 0.85 - side * 0.13 * (canvas.xs / canvas.width - 0.5) + 0.02 * canvas.noise(3)
    foam, sand = mix(WHITE, light.horizon, 0.4), mix(colour("#f8dfae"), light.distance, light.dimness * 0.6)
    canvas.land(edge - 0.016 + 0.007 * canvas.noise(12), foam, foam)
    canvas.land(edge, mix(sand, light.shadow, 0.12), sand, 0.03)
    for inset, height in ((0.07, canvas.between(0.58, 0.68)), (0.16, canvas.between(0.38, 0.48))):
        x = canvas.width * (0.5 + side * (0.5 - inset))
        figures.palm(canvas, x, 0.95, height, -side * canvas.between(0.15, 0.45), light.on(PINE, 0.97))


def bay(canvas: Canvas, light: Light) -> None:
    sun_x = paint_sky(canvas, light, 0.64)
    for height, nearness, count in ((0.22, 0.1, 7), (0.3, 0.4, 3), (0.42, 0.78, 2)):
        _islands(canvas, light, 0.66, height, nearness, round(count * canvas.width / 1.4))
    canvas.reflect(0.66, mix(LAGOON, light.zenith, 0.3 + light.dimness * 0.7))
    ripples(canvas, light, 0.66, sun_x)
    sail = colour("#d9502f") if canvas.between(0, 1) < 0.4 else light.sun
    figures.sailboat(canvas, canvas.across(0.3, 0.7), 0.85, canvas.between(0.26, 0.34), sail, light.shadow)
    birds(canvas, light.shadow)


def reef(canvas: Canvas, light: Light) -> None:
    shallow, middle, deep = map(colour, REEF_WATERS[canvas.random.integers(3)])
    canvas.wash(0, 1, [shallow, middle, deep])
    x, y = canvas.grid()
    angle = np.arctan2(x - canvas.across(0.25, 0.75), y + 0.35)
    canvas.light(
        (0.28 + 0.14 * np.sin(angle * 21) + 0.1 * np.sin(angle * 47)) * np.exp(-y * 2.4 - angle**2), WHITE
    )
    for level, depth in ((0.68, 0.35), (0.79, 0.7)):
        canvas.land(level + 0.09 * canvas.noise(3, 4), mix(middle, deep, depth), deep)
    figures.manta(
        canvas, canvas.across(0.3, 0.7), canvas.between(0.26, 0.38), canvas.between(0.34, 0.5), (*deep, 215)
    )
    for fill, length, count in ((mix(shallow, WHITE, 0.4), 0.022, 36), (CORALS[1], 0.055, 8)):
        centre, heading = (
            (canvas.across(0.15, 0.85), canvas.between(0.48, 0.62)),
            canvas.random.choice([-1, 1]),
        )
        for across, down in canvas.random.normal(centre, (0.15, 0.055), (count, 2)):
            figures.fish(canvas, across, down, heading * length * canvas.between(0.7, 1.1), fill)
    floor = 0.93 + 0.04 * canvas.noise(4, 3)
    for foot in canvas.random.uniform(0, canvas.width, round(8 * canvas.width)):
        fill = mix(CORALS[canvas.random.integers(len(CORALS))], deep, canvas.between(0, 0.4))
        figures.coral(canvas, foot, canvas.height_at(floor, foot) + 0.03, canvas.between(0.1, 0.27), fill)
    canvas.land(floor, mix(deep, figures.BLACK, 0.35), mix(deep, figures.BLACK, 0.55))
