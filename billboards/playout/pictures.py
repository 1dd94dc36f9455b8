"""Urgent messages and the blank screen as pictures, for players that show only files."""

import json
import re
import unicodedata
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import typst
from PIL import Image

from waypost.core import fonts

LONGEST_SIDE = 4096
LAYOUT = Path(__file__).with_name("message.typ")
# What must fit on one line. Thai, Chinese, Japanese and Korean break without spaces.
WORD = re.compile(r"[^\s\u0e00-\u0eff\u2e80-\ud7ff\uff00-\uffef]{1,24}")
OWN_LETTERS = {"ja": re.compile(r"[\u3040-\u30ff]"), "ko": re.compile(r"[\uac00-\ud7af]")}


def picture_size(width: int | None = None, height: int | None = None) -> tuple[int, int]:
    """For a screen of so many pixels, if they are known."""
    return (width, height) if width and height else (1920, 1080)


@lru_cache(maxsize=32)
def message_picture(text: str, size: tuple[int, int]) -> bytes:
    """A PNG of the text, as large as fits. With no text it is black."""
    scale = min(1, LONGEST_SIDE / max(size))
    width, height = (max(round(side * scale), 1) for side in size)
    if text:
        picture = Image.open(BytesIO(_typeset(text, width, height))).convert("RGB")
    else:
        picture = Image.new("RGB", (width, height), "black")
    picture.save(stored := BytesIO(), "PNG")
    return stored.getvalue()


def _typeset(text: str, width: int, height: int) -> bytes:
    """Pillow would draw it all in one font, and join Arabic only where the machine has FriBiDi."""
    han = [fonts.HAN[language] for language, letters in OWN_LETTERS.items() if letters.search(text)]
    breakable = re.sub(rf"{WORD.pattern}(?<=\S{{24}})(?=\S)", "\\g<0>\N{ZERO WIDTH SPACE}", text)
    lines = [" ".join(line.split()) for line in breakable.splitlines()]
    message = {
        "width": width,
        "height": height,
        "fonts": [fonts.FIRST, fonts.SECOND, *han, *fonts.HAN.values(), fonts.LAST],
        "words": WORD.findall(text),
        "spaced": [_paragraph(line) for line in lines],
        "run-on": [_paragraph(" ".join(filter(None, lines)))],
    }
    with TemporaryDirectory() as folder:
        for name, font in fonts.unpacked_for(text).items():
            Path(folder, name).write_bytes(font)
        installed = typst.Fonts(
            include_system_fonts=False,
            include_embedded_fonts=False,
            font_paths=[Path(folder), *fonts.FOLDERS],
        )
        inputs = {"message": json.dumps(message)}
        picture = typst.compile(LAYOUT, font_paths=installed, format="png", ppi=72, sys_inputs=inputs)
    assert isinstance(picture, bytes)  # one page
    return picture


def _paragraph(line: str) -> dict[str, str | bool]:
    """It runs the way of its first letter."""
    directions = (fonts.DIRECTIONS.get(unicodedata.bidirectional(each)) for each in line)
    return {"text": line, "rtl": next((each for each in directions if each in ("L", "R")), "L") == "R"}
