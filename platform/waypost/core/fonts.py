"""The fonts of PDFs, which install with Waypost, and what stands in for a sign that none of them has."""

import re
import unicodedata
from functools import cache
from importlib.resources import files
from pathlib import Path

import pymupdf_fonts
from anyascii import anyascii
from babel import Locale
from babel.numbers import get_currency_symbol
from fontTools.ttLib import TTFont

from waypost.core.models import Installation

FOLDERS = [
    Path(str(files("weblate_fonts")), "static", "weblate_fonts", family, "ttf")
    for family in ("source-sans", "kurinto")
]
FIRST, SECOND, LAST = "Source Sans 3", "FiraGO", "Kurinto Sans"
"""Latin, Greek and Cyrillic; Arabic, Hebrew, Devanagari, Thai and Georgian; and most others but `HAN`."""
NEEDS_SECOND = re.compile(r"[\u0590-\u10ff]")
HAN = {"Hans": "Kurinto Sans SC", "Hant": "Kurinto Sans TC", "ja": "Kurinto Sans JP", "ko": "Kurinto Sans KR"}
RIGHT_TO_LEFT, END = "\N{RIGHT-TO-LEFT ISOLATE}", "\N{POP DIRECTIONAL ISOLATE}"
OVERRIDES = re.compile(r"[\u202a-\u202e\u2066-\u2069]")
"""Unseen in a pasted name, one that is left open would turn round the dates and amounts after it."""
DIRECTIONS = {"L": "L", "R": "R", "AL": "R", "NSM": "m"}
"""Unicode's classes: letters that run left to right, right to left, and marks that sit on a letter."""


def families(installation: Installation) -> list[str]:
    """In the order in which they are tried. Each country draws the Chinese characters its own way."""
    locale = Locale.parse(installation.locale)
    local = HAN.get(locale.script or locale.language)
    return [FIRST, SECOND, *sorted(HAN.values(), key=lambda family: family != local), LAST]


def unpacked_for(text: str) -> dict[str, bytes]:
    """FiraGO comes compressed. The last font has its letters too, but prints Thai's marks over each other."""
    weights = ("figo", "figbo") if NEEDS_SECOND.search(text) else ()
    return {f"{name}.ttf": pymupdf_fonts.myfont(name) for name in weights}


def printable(text: str, installation: Installation) -> str:
    """A currency's sign that no font has becomes its code, and any other such character Latin letters."""
    if not text.isascii():
        sign = get_currency_symbol(installation.currency, installation.locale)
        if not all(map(can_print, sign)):
            text = text.replace(sign, installation.currency)
        text = unicodedata.normalize("NFC", OVERRIDES.sub("", text))
    return "\n".join(map(_line, text.expandtabs(1).splitlines()))


def _line(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    visible = (each for each in text if unicodedata.category(each) != "Cc")
    return _isolated("".join(each if can_print(each) else anyascii(each) for each in visible))


def _isolated(line: str) -> str:
    """Mark where right-to-left text ends, or it would turn round the dates and amounts that follow it."""
    directions = "".join(DIRECTIONS.get(unicodedata.bidirectional(each), " ") for each in line)
    # A line with no Latin in it, such as an address, goes right to left as a whole.
    runs = re.finditer("R(?:[^L]*R)?m*" if "L" in directions else "^.*R.*", directions)
    for start, end in reversed([run.span() for run in runs]):
        line = f"{line[:start]}{RIGHT_TO_LEFT}{line[start:end]}{END}{line[end:]}"
    return line


@cache
def can_print(character: str) -> bool:
    is_invisible = unicodedata.category(character) == "Cf"  # joiners and marks of direction steer the shaping
    regular = [FOLDERS[0] / "SourceSans3-Regular.ttf", *sorted(FOLDERS[1].glob("*-Rg.ttf"))]
    return is_invisible or any(ord(character) in _characters(font) for font in regular)


@cache
def _characters(path: Path) -> frozenset[int]:
    with TTFont(path, lazy=True) as font:
        return frozenset(font.getBestCmap())
