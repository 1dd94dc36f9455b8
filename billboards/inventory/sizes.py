"""A face's size. US owners write the height first, and European owners the width."""

import re
from dataclasses import dataclass

_NUMBER = r"\d+(?:[.,]\d+)?"
_FEET = r"['′’]|ft\.?|feet|foot"
_INCHES = r"[\"″”]|''|in\.?|inch(?:es)?"
_METRES = {"m": 1, "cm": 0.01, "mm": 0.001}
_MARKS = r"h|high|height|tall|w|wide|width|b|l"  # B is Breite; L is length or largeur
_SIDE = re.compile(
    rf"(?:(?P<before>{_MARKS})[ :.]*)?(?P<length>(?P<number>{_NUMBER})"
    rf"(?: ?(?P<feet>{_FEET})(?:[ -]?(?P<and_inches>{_NUMBER}) ?(?:{_INCHES})?)?"
    rf"| ?(?P<inches>{_INCHES})| ?(?P<other>[cm]?m|px|met(?:re|er)s?|pixels?)\.?)?)"
    rf" ?\(?(?P<after>{_MARKS})?\)?",
    re.IGNORECASE,
)
_BY = re.compile(r" ?(?:(?<![pP])[xX]|[×*]|\bby\b) ?")
_HEIGHT_THEN_WIDTH = re.compile(r"(?i)\b(h|height) ?[x×*/] ?(w|b|l|width)\b")
_WIDTH_THEN_HEIGHT = re.compile(r"(?i)\b(w|b|l|width) ?[x×*/] ?(h|height)\b")
BILLBOARD_FEET, BILLBOARD_SHAPE = 10, 1.8
"""What is at least this long and this oblong lies on its side, whichever way round it is written."""


@dataclass(frozen=True)
class Size:
    sides: tuple[float, float]
    """As they were written, in one unit."""
    texts: tuple[str, str]
    marked_height_first: bool | None
    """What an H or a W beside a side says."""
    feet: float | None
    """The longer side, unless the size is metric or in pixels."""
    is_imperial: bool

    @property
    def height_first(self) -> bool | None:
        """What the size itself shows of its order."""
        is_oblong = max(self.sides) / min(self.sides) >= BILLBOARD_SHAPE
        if self.marked_height_first is None and is_oblong and (self.feet or 0) >= BILLBOARD_FEET:
            return self.sides[0] < self.sides[1]
        return self.marked_height_first

    @property
    def is_in_doubt(self) -> bool:
        return self.is_imperial and self.height_first is None and self.sides[0] != self.sides[1]

    @property
    def width_and_height(self) -> tuple[float, float]:
        return self.sides[::-1] if self.height_first else self.sides

    def written(self, *, height_first: bool, marked: bool = False) -> str:
        """Width first, with marks where it would otherwise be read the other way round."""
        width, height = self.texts[::-1] if height_first else self.texts
        if height_first and (unit := re.search(r"[^\d.,]+$", width)) and height[-1].isdigit():
            width, height = width.removesuffix(unit[0]), height + unit[0]  # 14 x 48 ft
        plain = read_size(f"{width} x {height}")
        return (
            f"{width} W x {height} H" if marked or (plain and plain.height_first) else f"{width} x {height}"
        )


def read_size(text: str) -> Size | None:
    """From `48 x 14 ft`, `10'6" x 22'9"`, `14H x 48W` and the like. None for a name such as `48 sheet`."""
    found = [_SIDE.fullmatch(part) for part in _BY.split(" ".join(text.split()))]
    if len(found) != 2 or not (found[0] and found[1]):
        return None
    one, other = found[0], found[1]
    units = [_metres_in_unit(side) for side in (one, other)]
    # One unit at the end holds for both sides.
    unit = max(units) or 1
    first, second = (
        (_number(side["number"]) + _number(side["and_inches"]) / 12) * ((own or unit) / unit)
        for side, own in zip((one, other), units, strict=True)
    )
    if not (first and second):
        return None
    marks = [(side["before"] or side["after"] or "").lower()[:1] for side in (one, other)]
    is_imperial = any(side["feet"] or side["inches"] for side in (one, other))
    longer = max(first, second)
    is_bare_feet = not (one["other"] or other["other"]) and longer < 100  # more would be centimetres
    return Size(
        (first, second),
        (one["length"], other["length"]),
        marks[0] in ("h", "t") or marks[1] in ("w", "b", "l") if any(marks) else None,
        longer * unit / 0.3048 if is_imperial else longer if is_bare_feet else None,
        is_imperial,
    )


def height_first_in(header: str) -> bool | None:
    """What a header like “Size (H x W)” says."""
    return True if _HEIGHT_THEN_WIDTH.search(header) else False if _WIDTH_THEN_HEIGHT.search(header) else None


def _metres_in_unit(side: re.Match[str]) -> float:
    if side["feet"] or side["inches"]:
        return 0.3048 if side["feet"] else 0.0254
    return _METRES.get(side["other"].lower(), 1) if side["other"] else 0


def _number(text: str | None) -> float:
    return float((text or "0").replace(",", "."))
