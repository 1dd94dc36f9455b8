"""Scenes of mountains, lakes and woods."""

import numpy as np

from etourism.landscapes import figures
from etourism.landscapes.canvas import Canvas, colour, mix
from etourism.landscapes.land import PINE, hills
from etourism.landscapes.skies import NIGHT, SUNSET, WHITE, Light, birds, paint_aurora, paint_sky


def peaks(canvas: Canvas, light: Light, foot: float, height: float) -> None:
    summits = [
        (canvas.across(), height * canvas.between(0.55, 0.8)) for _ in range(round(2.5 * canvas.width))
    ]
    for x, rise in [*summits, (canvas.across(0.3, 0.7), height)]:
        _peak(canvas, light, x, foot, rise, 0.2 + 0.35 * rise / height)


def _peak(canvas: Canvas, light: Light, x: float, foot: float, rise: float, nearness: float) -> None:
    """With snow on its summit, and one flank in shade."""
    top = foot - rise
    away = np.abs(canvas.xs - x)
    profile = (
        top
        + away * canvas.between(0.75, 1)
        + 0.035 * canvas.noise(12, 3, sharp=True) * away.clip(0, 0.1) * 10
    )
    rock = light.on(colour("#4a6a94"), nearness)
    canvas.land(
        np.minimum(profile, 1),
        rock,
        mix(rock, light.horizon, 0.55),
        foot - float(np.minimum(profile, 1).mean()),
    )
    snow_line = np.maximum(profile, top + rise * (0.36 + 0.1 * canvas.noise(24, 2, sharp=True)))
    cap = profile < snow_line
    upper, lower = (np.stack([canvas.xs[cap], line[cap]], axis=1) for line in (profile, snow_line))
    canvas.polygon([*upper, *lower[::-1]], mix(WHITE, light.horizon, 0.35))
    flank = (canvas.xs >= x) & (profile < foot + 0.1)
    spine = [
        (x + down * (0.25 + canvas.between(-0.2, 0.2)), top + down) for down in np.linspace(rise + 0.1, 0, 9)
    ]
    canvas.polygon([*zip(canvas.xs[flank], profile[flank], strict=True), *spine], (*light.shadow, 48))


def _wooded_banks(canvas: Canvas, light: Light) -> None:
    middle = canvas.across(0.4, 0.6)
    ground = 1.06 - 0.2 * ((canvas.xs - middle) / (canvas.width / 2)) ** 2 + 0.015 * canvas.noise(6, 2)
    fill = light.on(PINE, 1)
    canvas.land(np.minimum(ground, 0.999), fill, fill)
    xs = (
        np.concatenate([canvas.random.uniform(low, high, 5) for low, high in ((0, 0.17), (0.85, 1))])
        * canvas.width
    )
    figures.pines(canvas, ground, xs, 0.34, fill)


def _treeline(
    canvas: Canvas, light: Light, level: float, nearness: float, height: float, rise: float
) -> None:
    ground = hills(canvas, light, PINE, level, nearness, rise)
    xs = canvas.random.uniform(0, canvas.width, round(3.2 * canvas.width / height))
    figures.pines(canvas, ground, xs, height, light.on(PINE, nearness))


def mountains(canvas: Canvas, light: Light) -> None:
    paint_sky(canvas, light, 0.62)
    peaks(canvas, light, 0.72, canvas.between(0.46, 0.58))
    hills(canvas, light, PINE, 0.7, 0.45)
    _treeline(canvas, light, 0.83, 0.72, 0.07, 0.06)
    _wooded_banks(canvas, light)


def banner(canvas: Canvas) -> None:
    """The range stands to the right, and leaves plain sky for the headline."""
    paint_sky(canvas, SUNSET, 0.74, sun_x=0.6 * canvas.width)
    hills(canvas, SUNSET, PINE, 0.67, 0.15, 0.04)
    for across, rise in ((0.95, 0.4), (0.68, 0.3), (0.86, 0.44), (0.77, 0.58)):
        _peak(canvas, SUNSET, across * canvas.width, 0.76, rise, rise)
    _treeline(canvas, SUNSET, 0.745, 0.68, 0.045, 0.015)
    canvas.reflect(0.77, mix(SUNSET.zenith, PINE, 0.25))
    _wooded_banks(canvas, SUNSET)
    for across, up, height, code in ((0.575, 0.3, 0.15, "#d9452f"), (0.66, 0.2, 0.08, "#17808a")):
        figures.balloon(canvas, across * canvas.width, up, height, colour(code), colour("#fff1d8"))


def lake(canvas: Canvas, light: Light) -> None:
    paint_sky(canvas, light, 0.6)
    _lakeside(canvas, light, canvas.between(0.38, 0.48))


def aurora(canvas: Canvas, light: Light) -> None:
    paint_aurora(canvas, 0.7)
    _lakeside(canvas, NIGHT._replace(horizon=colour("#4d8fae")), 0.3)


def _lakeside(canvas: Canvas, light: Light, height: float) -> None:
    peaks(canvas, light, 0.68, height)
    _treeline(canvas, light, 0.675, 0.68, 0.045, 0.015)
    canvas.reflect(0.7, mix(light.zenith, PINE, 0.25))
    _wooded_banks(canvas, light)


def forest(canvas: Canvas, light: Light) -> None:
    paint_sky(canvas, light, 0.56)
    hills(canvas, light, PINE, 0.46, 0.08, 0.12)
    for level, nearness, height in ((0.57, 0.3, 0.04), (0.7, 0.52, 0.08), (0.84, 0.76, 0.13), (1.0, 1, 0.22)):
        _treeline(canvas, light, min(level, 0.96), nearness, height, 0.07 if nearness < 1 else 0.02)
    birds(canvas, light.shadow)
