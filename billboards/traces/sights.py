"""From where each face can be seen."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from billboards.inventory.models import Face
from waypost.learning.switching.sites import ALL_SIDES, Sights

SIGHT_FIELDS = ("latitude", "longitude", "facing")
COMPASS = ("n", "nne", "ne", "ene", "e", "ese", "se", "sse", "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw")


@lru_cache(maxsize=1024)
def bearing(facing: str) -> int:
    """Of "North-east", "NE", "S/F", "faces west", "270°" or "northbound". Any other means all sides."""
    text = re.sub(r"(n)orth|(e)ast|(s)outh|(w)est", lambda word: word[0][0], facing.casefold())
    text = re.sub(r"facing|faces?|/f\b|deg(rees)?|[°º]", "", text).strip()
    if re.fullmatch(r"\d{1,3}([.,]\d+)?", text):
        return round(float(text.replace(",", "."))) % 360
    # A face for northbound traffic looks south.
    point, is_of_traffic = re.subn(r"bound(traffic)?$", "", re.sub(r"[\s.-]", "", text))
    return round(22.5 * COMPASS.index(point) + 180 * is_of_traffic) % 360 if point in COMPASS else ALL_SIDES


def sights_of(faces: Iterable[Face]) -> Sights:
    """They must be on the map."""
    rows = [(face.latitude, face.longitude, bearing(face.facing)) for face in faces]
    return Sights.of(*np.array(rows, float).reshape(-1, 3).T)
