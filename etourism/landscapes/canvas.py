"""Flat shapes and soft light on a picture that is one unit high and `width` units wide."""

from collections.abc import Iterable, Sequence

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFilter

Colour = tuple[int, ...]
Point = tuple[float, float]
Profile = np.ndarray
"""A skyline: its depth from the top at each of `Canvas.xs`."""

OVERSAMPLING = 2  # Pillow draws hard edges


def colour(code: str) -> Colour:
    return ImageColor.getrgb(code)


def mix(first: Colour, second: Colour, share: float) -> Colour:
    return tuple(round(a + (b - a) * share) for a, b in zip(first, second, strict=True))


class Canvas:
    def __init__(self, size: tuple[int, int], seed: int) -> None:
        self.image = Image.new("RGB", (size[0] * OVERSAMPLING, size[1] * OVERSAMPLING))
        self.pen = ImageDraw.Draw(self.image, "RGBA")
        self.unit, self.width = self.image.height, size[0] / size[1]
        self.xs = np.linspace(0, self.width, 400)
        self.random = np.random.default_rng(seed)

    def finished(self) -> Image.Image:
        return self.image.reduce(OVERSAMPLING)

    def between(self, low: float, high: float) -> float:
        return float(self.random.uniform(low, high))

    def across(self, low: float = 0, high: float = 1) -> float:
        """An x between two shares of the width."""
        return self.between(low, high) * self.width

    def polygon(self, points: Iterable[Sequence[float]], fill: Colour) -> None:
        self.pen.polygon(self._pixels(points), fill)

    def line(self, points: Iterable[Sequence[float]], thickness: float, fill: Colour) -> None:
        self.pen.line(self._pixels(points), fill, max(1, round(thickness * self.unit)), joint="curve")

    def box(self, left: float, top: float, width: float, height: float, fill: Colour) -> None:
        self.pen.rectangle(self._pixels([(left, top), (left + width, top + height)]), fill)

    def oval(self, x: float, y: float, half_width: float, half_height: float, fill: Colour) -> None:
        corners = [(x - half_width, y - half_height), (x + half_width, y + half_height)]
        self.pen.ellipse(self._pixels(corners), fill)

    def wash(self, top: float, bottom: float, colours: Sequence[Colour]) -> None:
        """Fill everything below `top` with a gradient that ends at `bottom`."""
        self.image.paste(self._gradient(top, bottom, colours), (0, round(top * self.unit)))

    def land(self, profile: Profile, crest: Colour, foot: Colour, depth: float = 0.25) -> None:
        """Fill everything below a skyline, fading from its crest to the haze at its foot."""
        top = max(float(profile.min()), 0)
        paint = self._gradient(top, float(profile.mean()) + depth, [crest, foot])
        mask = Image.new("1", paint.size)
        outline = [(0, 1), *zip(self.xs, profile - top, strict=True), (self.width, 1)]
        ImageDraw.Draw(mask).polygon(self._pixels(outline), 1)
        self.image.paste(paint, (0, round(top * self.unit)), mask)

    def light(self, strength: np.ndarray, fill: Colour) -> None:
        """Lay a colour over the picture by a coarse (rows, columns) map of its strength from 0 to 1."""
        mask = Image.fromarray((strength.clip(0, 1) * 255).astype(np.uint8))
        self.image.paste(fill, mask=mask.resize(self.image.size, Image.Resampling.BILINEAR))

    def grid(self) -> tuple[np.ndarray, np.ndarray]:
        """x as a row and y as a column, for `light`."""
        return self.xs[None, :], np.linspace(0, 1, 200)[:, None]

    def reflect(self, shore: float, tint: Colour) -> None:
        """Turn everything below the shore into still water."""
        line = round(shore * self.unit)
        size = self.image.width, self.unit - line
        above = self.image.crop((0, max(0, line - round(size[1] * 1.6)), size[0], line))
        soft = (
            above.reduce(4).transpose(Image.Transpose.FLIP_TOP_BOTTOM).filter(ImageFilter.BoxBlur((3, 0.5)))
        )
        water = Image.blend(soft, Image.new("RGB", soft.size, tint), 0.35)
        self.image.paste(water.resize(size, Image.Resampling.BILINEAR), (0, line))

    def noise(self, waves: float, octaves: int = 1, *, sharp: bool = False) -> Profile:
        """A line between about -1 and 1, with so many waves a unit, and finer ones on top."""
        total = np.zeros_like(self.xs)
        for octave in range(octaves):
            knots = self.random.uniform(-1, 1, 512)
            along = self.xs * waves * 2.1**octave + self.between(0, 1)
            whole, part = along.astype(int) % 511, along % 1
            eased = part if sharp else part * part * (3 - 2 * part)
            total += (knots[whole] * (1 - eased) + knots[whole + 1] * eased) * 0.45**octave
        return total

    def height_at(self, profile: Profile, x: float) -> float:
        return float(np.interp(x, self.xs, profile))

    def _gradient(self, top: float, bottom: float, colours: Sequence[Colour]) -> Image.Image:
        rows = np.linspace(top, 1, max(1, self.unit - round(top * self.unit)))
        stops = np.linspace(top, bottom, len(colours))
        column = np.stack([np.interp(rows, stops, channel) for channel in zip(*colours, strict=True)], axis=1)
        strip = Image.fromarray(column[:, None].astype(np.uint8))
        return strip.resize((self.image.width, len(rows)), Image.Resampling.NEAREST)

    def _pixels(self, points: Iterable[Sequence[float]]) -> list[float]:
        return (np.array(list(points), dtype=float) * self.unit).ravel().tolist()
