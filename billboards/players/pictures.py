"""Urgent messages and the blank screen as pictures, for players that show only files."""

import textwrap
from functools import lru_cache
from io import BytesIO

from font_source_sans_pro import font_files_ttf
from PIL import Image, ImageDraw, ImageFont

LONGEST_SIDE = 4096
MARGIN = 0.08
URGENT_RED = "#9f1d14"
FONT = font_files_ttf["SourceSansProSemibold"]  # Pillow's own has no Greek or Cyrillic


@lru_cache(maxsize=32)
def message_picture(text: str, size: tuple[int, int]) -> bytes:
    """A PNG of the text, as large as fits. With no text it is black."""
    scale = min(1, LONGEST_SIDE / max(size))
    width, height = (max(round(side * scale), 1) for side in size)
    picture = Image.new("RGB", (width, height), URGENT_RED if text else "black")
    canvas, points = ImageDraw.Draw(picture), min(width, height) / 4
    while text and points > 4:
        font = ImageFont.truetype(FONT, points)
        letters = max(int(width * (1 - 2 * MARGIN) / (0.52 * points)), min(max(map(len, text.split())), 24))
        lines = "\n".join(textwrap.fill(line, letters) for line in text.splitlines())
        left, top, right, bottom = canvas.multiline_textbbox((0, 0), lines, font, spacing=points / 4)
        if right - left <= width * (1 - 2 * MARGIN) and bottom - top <= height * (1 - 2 * MARGIN):
            canvas.multiline_text((width / 2, height / 2), lines, "white", font, "mm", points / 4, "center")
            break
        points *= 0.9
    picture.save(stored := BytesIO(), "PNG")
    return stored.getvalue()
