"""Urgent messages and the blank screen as pictures, for players that show only files."""

import textwrap
from functools import lru_cache
from io import BytesIO

from font_source_sans_pro import font_files_ttf
from PIL import Image, ImageDraw, ImageFont

LONGEST_SIDE = 4096
MARGIN = 0.08
LEGIBLE_POINTS = 8
URGENT_RED = "#9f1d14"
FONT = font_files_ttf["SourceSansProSemibold"]  # Pillow's own has no Greek or Cyrillic


def picture_size(width: int | None = None, height: int | None = None) -> tuple[int, int]:
    """For a screen of so many pixels, if they are known."""
    return (width, height) if width and height else (1920, 1080)


@lru_cache(maxsize=32)
def message_picture(text: str, size: tuple[int, int]) -> bytes:
    """A PNG of the text, as large as fits. With no text it is black."""
    scale = min(1, LONGEST_SIDE / max(size))
    width, height = (max(round(side * scale), 1) for side in size)
    picture = Image.new("RGB", (width, height), URGENT_RED if text else "black")
    # Where its lines would be too small to read, the text runs on. It is never left out.
    for wording, smallest in ((text, LEGIBLE_POINTS), (" ".join(text.split()), 1)) if text else ():
        if _write(ImageDraw.Draw(picture), wording, width, height, smallest):
            break
    picture.save(stored := BytesIO(), "PNG")
    return stored.getvalue()


def _write(canvas: ImageDraw.ImageDraw, text: str, width: int, height: int, smallest: int) -> bool:
    points = min(width, height) / 4
    while points >= smallest:
        font = ImageFont.truetype(FONT, points)
        letters = max(int(width * (1 - 2 * MARGIN) / (0.52 * points)), min(max(map(len, text.split())), 24))
        lines = "\n".join(textwrap.fill(line, letters) for line in text.splitlines())
        left, top, right, bottom = canvas.multiline_textbbox((0, 0), lines, font, spacing=points / 4)
        if right - left <= width * (1 - 2 * MARGIN) and bottom - top <= height * (1 - 2 * MARGIN):
            canvas.multiline_text((width / 2, height / 2), lines, "white", font, "mm", points / 4, "center")
            return True
        points *= 0.9
    return False
