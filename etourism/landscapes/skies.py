"""Times of day, and what hangs in the sky."""

from typing import NamedTuple

import numpy as np

from etourism.landscapes.canvas import Canvas, Colour, colour, mix

WHITE = (255, 255, 255)


class Light(NamedTuple):
    zenith: Colour
    middle: Colour
    horizon: Colour
    sun: Colour
    distance: Colour
    shadow: Colour
    dimness: float
    """How far the land's own colour gives way to the shadow's."""

    def on(self, ground: Colour, nearness: float) -> Colour:
        """How the ground looks in this light, from far (0) to near (1)."""
        near = mix(ground, self.shadow, self.dimness + (1 - self.dimness) * 0.5 * nearness**3)
        return mix(mix(self.distance, self.horizon, 0.35 * (1 - nearness) ** 3), near, nearness)


def _light(codes: str, dimness: float) -> Light:
    zenith, middle, horizon, sun, distance, shadow = (colour(f"#{code}") for code in codes.split())
    return Light(zenith, middle, horizon, sun, distance, shadow, dimness)


NOON = _light("2f8fd8 7cc6ee e6f6f7 fffdf0 86b7d6 0c3b45", 0.05)
MORNING = _light("4fa8c9 a8dcd9 fdf0cf fffbe6 8dbdbd 0e3d3e", 0.15)
GOLDEN = _light("e98a5b f8bd72 fdeab4 fffbe8 e09a6c 3d2233", 0.5)
SUNSET = _light("5a4b9c ee7f86 ffd08a fff4cf b5709a 241a45", 0.75)
DAWN = _light("6f9fd8 e3bfd3 ffe3c0 fffaf0 9d9fcb 1d2b52", 0.45)
DUSK = _light("17386b 3f7fa6 f7c79a fff1d6 4f7ba3 0b1c36", 0.7)
NIGHT = _light("071230 12305a 2a6a85 eef6ff 28527c 050d20", 0.85)
DAYLIGHT = (NOON, GOLDEN, MORNING, SUNSET, NOON, DAWN, DUSK)


def paint_sky(canvas: Canvas, light: Light, horizon: float, sun_x: float | None = None) -> float:
    """Gives the sun's x, for its glitter on water."""
    canvas.wash(0, horizon, [light.zenith, light.middle, light.horizon])
    sun_x = sun_x or canvas.across(0.25, 0.75)
    sun_y = horizon - (canvas.between(0.16, 0.28) if light.dimness > 0.4 else canvas.between(0.32, 0.42))
    x, y = canvas.grid()
    canvas.light(0.75 * np.exp(-np.hypot(x - sun_x, y - sun_y) / 0.17), light.sun)
    radius = canvas.between(0.05, 0.075)
    canvas.oval(sun_x, sun_y, radius, radius, light.sun)
    for _ in range(round(canvas.width * 2)):
        _cloud(canvas, canvas.across(), canvas.between(0.08, horizon - 0.25), mix(light.horizon, WHITE, 0.5))
    return sun_x


def paint_aurora(canvas: Canvas, horizon: float) -> None:
    canvas.wash(0, horizon, [NIGHT.zenith, NIGHT.middle, NIGHT.horizon])
    for _ in range(round(90 * canvas.width)):
        size = canvas.between(0.0008, 0.0026)
        canvas.oval(canvas.across(), canvas.between(0, horizon), size, size, (*WHITE, 200))
    _, y = canvas.grid()
    for code, level in (
        (("#b565f0", "#4aa8ff", "#f06ab0")[canvas.random.integers(3)], 0.24),
        ("#4dfcb0", 0.38),
    ):
        above = level + 0.14 * canvas.noise(2, 2) - y
        curtain = np.exp(-np.maximum(above / 0.14, -above / 0.018))
        canvas.light(curtain * (0.62 + 0.1 * canvas.noise(45) + 0.25 * canvas.noise(3)), colour(code))


def birds(canvas: Canvas, fill: Colour) -> None:
    x, y = canvas.across(0.15, 0.8), canvas.between(0.14, 0.28)
    wings = np.array([(-1, -0.25), (-0.5, -0.4), (0, 0), (0.5, -0.45), (1, -0.35)])
    for _ in range(canvas.random.integers(3, 6)):
        place = x + canvas.between(-0.12, 0.12), y + canvas.between(-0.06, 0.06)
        canvas.line(wings * canvas.between(0.01, 0.018) + place, 0.003, (*fill, 190))


def _cloud(canvas: Canvas, x: float, y: float, fill: Colour) -> None:
    length = canvas.between(0.12, 0.24)
    along = np.linspace(-1, 1, 80)
    puffs = np.zeros_like(along)
    for centre in np.linspace(-0.75, 0.75, 5):
        radius = 0.25 + canvas.between(0, 0.3) * (1 - abs(centre) / 0.75)
        puffs = np.maximum(puffs, np.sqrt(np.maximum(0, radius**2 - (along - centre) ** 2)))
    canvas.polygon(zip(x + along * length, y - puffs * length * 0.6, strict=True), (*fill, 110))
