"""Coordinates: in degrees and minutes, in one cell, and the ways in which they go wrong."""

import math
import re
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from waypost.files.notation.digits import plain_digits
from waypost.files.reading.tables import Column

_PART = r"(\d+(?:[.,]\d+)?)"
DEGREES = re.compile(
    rf"([NSEW]?) ?([-+]?){_PART}(?: ?[°º](?: ?{_PART} ?['′’](?: ?{_PART} ?(?:[\"″”]|''))?)?)? ?([NSEW]?)",
    re.ASCII,
)
WKT = r"(?i)^(?:SRID=4326;)?POINT ?Z? ?\( ?(?P<east>[^ ,]+),? +(?P<north>[^ )]+)(?: [^ )]+)? ?\)$"
PAIRS = (
    r"^[(\[]? ?(?P<north>[-+−]?\d+,\d+)(?:, | ?[;/] ?| )(?P<east>[-+−]?\d+,\d+) ?[)\]]?$",
    r"^(?P<north>\d[^NS]*[NS])[,; ]*(?P<east>\d[^EW]*[EW])$",
    r"^[(\[]? ?(?P<north>[-+−]?\d+(?:\.\d+)?°?)(?: ?[,;/]\s*|\s+)(?P<east>[-+−]?\d+(?:\.\d+)?°?) ?[)\]]?$",
)
NEAR, FAR = 1.0, 5.0  # degrees from the middle of a file's points


def read_degrees(text: str, hemispheres: str) -> float:
    """NaN unless it is a number, or degrees, minutes and seconds in one of the two hemispheres."""
    text = plain_digits(text).upper()
    if re.fullmatch(r"-?\d([.,]\d+)?E[-+]\d\d?", text):
        return float(text.replace(",", "."))
    if not (parts := DEGREES.fullmatch(text)):
        return math.nan
    before, sign, *numbers, after = parts.groups("")
    degrees, minutes, seconds = (float(number.replace(",", ".") or 0) for number in numbers)
    side = before + after
    if (
        side not in ("", *hemispheres)
        or minutes >= 60
        or seconds > 60
        or (sign == "-" and side == hemispheres[0])
    ):
        return math.nan
    return (degrees + minutes / 60 + seconds / 3600) * (-1 if sign == "-" or side == hemispheres[1] else 1)


def holds_points(column: Column) -> bool:
    texts = [text for text in column.texts[:50].to_pylist() if text]
    found = [text for text in texts if any(re.search(pattern, text) for pattern in (WKT, *PAIRS))]
    # “43,6” is one number with a decimal comma.
    return sum(not re.fullmatch(r"-?\d+,\d+", text) for text in found) > len(texts) / 2


def split_points(column: Column, axis: str) -> Column:
    """The `north` or `east` part of each cell. WKT puts the longitude first, and so may a header."""
    texts = column.texts
    if re.search(r"(?i)(lon|lng).*lat|^x.?y$", column.header):
        pair_axis = "east" if axis == "north" else "north"
    else:
        pair_axis = axis
    parts = [
        pc.struct_field(pc.extract_regex(texts, pattern), axis if pattern == WKT else pair_axis)
        for pattern in (WKT, *PAIRS)
    ]
    # What is not a pair must not pass for one coordinate.
    unread = pc.if_else(
        pc.match_substring_regex(texts, r"\d"), pc.binary_join_element_wise(texts, "?", ""), texts
    )
    return Column(column.header, pc.coalesce(*parts, unread), column.codes)


def faults(north: np.ndarray, east: np.ndarray) -> Iterator[tuple[np.ndarray, str, str]]:
    """Rows whose coordinates cannot be right, with the field to blame and the reason."""
    swapped = (np.abs(north) > 90) & (np.abs(north) <= 180) & (np.abs(east) <= 90)
    both = ~np.isnan(north + east)
    if both.sum() >= 3:
        middle_north, middle_east = np.median(north[both]), np.median(east[both])
        far = np.hypot(north - middle_north, east - middle_east) > FAR
        swapped |= far & (np.hypot(east - middle_north, north - middle_east) < NEAR)
    yield swapped, "latitude", "latitude and longitude look swapped"
    yield (np.abs(north) > 90) & ~swapped, "latitude", "expected a latitude in degrees, from -90 to 90"
    yield np.abs(east) > 180, "longitude", "expected a longitude in degrees, from -180 to 180"
    yield (north == 0) & (east == 0), "latitude", "0, 0 is in the open sea; leave unknown coordinates empty"
    yield np.isnan(north) & ~np.isnan(east), "latitude", "expected a latitude to go with the longitude"
    yield ~np.isnan(north) & np.isnan(east), "longitude", "expected a longitude to go with the latitude"
