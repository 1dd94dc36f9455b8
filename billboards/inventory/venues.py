"""The ids and names of the OpenOOH Venue Taxonomy 1.1 (OpenOOH, Apache-2.0)."""

import csv
from collections import Counter
from functools import cache
from pathlib import Path

from waypost.files.cells import words


@cache
def venue_names() -> dict[int, str]:
    """Each venue's name under its parents'."""
    names: dict[int, str] = {}
    for venue in _venues():
        parent = names.get(int(venue["id"]) // 100)  # a child's id is its parent's and two more digits
        names[int(venue["id"])] = f"{parent} › {venue['name']}" if parent else venue["name"]
    return names


def read_venue(text: str) -> int:
    """From an id, a string value, a full name, or a last name that only one venue has."""
    if (venue := _spellings().get(words(text).removesuffix("s"))) is None:
        raise ValueError(text)
    return venue


@cache
def _spellings() -> dict[str, int]:
    uses = Counter(venue["name"] for venue in _venues())
    return {
        words(spelling).removesuffix("s"): int(venue["id"])
        for venue in _venues()
        for spelling in (
            venue["id"],
            venue["string_value"],
            venue_names()[int(venue["id"])],
            *[venue["name"]] * (uses[venue["name"]] == 1),
        )
    }


@cache
def _venues() -> list[dict[str, str]]:
    return list(csv.DictReader(Path(__file__).with_suffix(".csv").read_text("utf-8").splitlines()))
