"""Generated advertising stills: flat shapes beside a headline, in any proportions."""

from functools import cache
from io import BytesIO
from textwrap import wrap

import numpy as np
from font_source_sans_pro import font_files_ttf
from PIL import Image, ImageDraw, ImageFont

Box = tuple[int, int, int, int]

# Background, text, and three colours for the shapes.
PALETTES = (
    ("#12263a", "#ffffff", "#f4b942", "#e4572e", "#4fb0c6"),
    ("#fdf0d5", "#1d2d44", "#c1121f", "#669bbc", "#f2a541"),
    ("#0b5351", "#ffffff", "#ffd166", "#8fd5a6", "#ef8354"),
    ("#d7263d", "#ffffff", "#ffe8c2", "#1b1b3a", "#ff9f68"),
    ("#3d1e6d", "#ffffff", "#ff7eb6", "#ffd23f", "#7bdff2"),
    ("#ffd23f", "#1a1a2e", "#1a1a2e", "#ee4266", "#ffffff"),
    ("#e8f1f2", "#13293d", "#006494", "#ff7f51", "#8ac6d0"),
    ("#1b4dd8", "#ffffff", "#a8e6ff", "#ffcf56", "#0b1f5c"),
)


def poster(size: tuple[int, int], headline: str, signature: str, random: np.random.Generator) -> Image.Image:
    width, height = size
    background, ink, *colours = PALETTES[random.integers(len(PALETTES))]
    picture = Image.new("RGB", size, background)
    if width > height:
        tile = height // 3
        columns = max(round(0.36 * width / tile), 1)
        corners = [(width - (x + 1) * tile, y * tile) for x in range(columns) for y in range(3)]
        words = (0, 0, width - columns * tile, height)
    else:
        tile = width // 3
        rows = int(0.58 * height / tile)
        corners = [(x * tile, y * tile) for x in range(3) for y in range(rows)]
        words = (0, rows * tile, width, height)
    for corner in corners:
        ground, figure = map(str, random.choice([background, *colours], 2, replace=False))
        picture.paste(ground, (*corner, corner[0] + tile, corner[1] + tile))
        picture.paste(figure, corner, _motif(tile, int(random.integers(4)), int(random.integers(4))))
    _write(ImageDraw.Draw(picture), words, headline, signature, ink, colours[0])
    return picture


def on_the_street(artwork: Image.Image, random: np.random.Generator) -> Image.Image:
    """A drawing of the poster on its hoarding, standing in for the crew's photo."""
    picture = Image.new("RGB", (720, 480), "#bfdcec")
    draw = ImageDraw.Draw(picture)
    for left in range(-20, 720, 60):
        shade = int(random.integers(150, 190))
        draw.rectangle(
            (left, int(random.integers(230, 370)), left + 66, 480), (shade, shade + 10, shade + 20)
        )
    draw.rectangle((0, 440, 720, 480), "#59626b")
    small = artwork.reduce(max(-(-artwork.width // 620), -(-artwork.height // 310)))
    left, top = 360 - small.width // 2, 210 - small.height // 2
    draw.rectangle((348, top, 372, 448), "#39424a")
    draw.rectangle((left - 7, top - 7, left + small.width + 6, top + small.height + 6), "#2b3238")
    picture.paste(small, (left, top))
    return picture


def jpeg(picture: Image.Image) -> bytes:
    output = BytesIO()
    picture.save(output, "JPEG", quality=85)
    return output.getvalue()


@cache
def _motif(tile: int, shape: int, turns: int) -> Image.Image:
    """A mask, drawn at twice its size for smooth edges."""
    side = 2 * tile
    mask = Image.new("L", (side, side))
    draw = ImageDraw.Draw(mask)
    if shape == 0:
        draw.ellipse((-side, -side, side, side), 255)
    elif shape == 1:
        draw.ellipse((0, side / 2, side, 1.5 * side), 255)
        draw.pieslice((0, 0, side, side), 180, 360, 255)
    elif shape == 2:
        draw.ellipse((side / 8, side / 8, side * 7 / 8, side * 7 / 8), outline=255, width=side // 5)
    else:
        draw.polygon([(0, 0), (side, 0), (0, side)], 255)
    return mask.reduce(2).rotate(90 * turns)


@cache
def _font(weight: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_files_ttf[f"SourceSansPro{weight}"], size)


def _write(draw: ImageDraw.ImageDraw, box: Box, headline: str, signature: str, ink: str, accent: str) -> None:
    left, top, right, bottom = box
    margin = min(right - left, bottom - top) // 10
    width, height = right - left - 2 * margin, bottom - top - 2 * margin

    def size_to_fit(lines: list[str], weight: str, room: float) -> int:
        return int(min(room / len(lines), 100 * width / max(map(_font(weight, 100).getlength, lines))))

    wrappings = [wrap(headline, letters, break_long_words=False) for letters in (11, 15, 20)]
    lines = max(wrappings, key=lambda lines: size_to_fit(lines, "Black", 0.68 * height))
    size = size_to_fit(lines, "Black", 0.68 * height)
    for number, line in enumerate(lines):
        draw.text(
            (left + margin, top + margin + (number + 0.8) * size), line, ink, _font("Black", size), "ls"
        )
    size = size_to_fit([signature], "Semibold", 0.11 * height)
    baseline = bottom - margin
    draw.rectangle(
        (left + margin, baseline - 1.45 * size, left + margin + 2 * size, baseline - 1.3 * size), accent
    )
    draw.text((left + margin, baseline), signature, ink, _font("Semibold", size), "ls")
