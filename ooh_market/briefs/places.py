"""A client's own places, such as its shops: typed one to a line, or read from its file."""

import re
from typing import IO, TYPE_CHECKING, NamedTuple

from django.core.exceptions import ValidationError

from billboards.inventory.models import Face
from waypost.errors import Refusal
from waypost.files.cells import Text
from waypost.files.registry import Field, Kind, coordinates

if TYPE_CHECKING:
    from waypost.files.batches import Batch

MOST_PLACES = 2000
DEGREES = r"([-+]?\d{1,3}(?:\.\d+)?)"
LINE = re.compile(rf"(?:(.{{0,200}}?)[,;\t])? *{DEGREES} *[,;\t] *{DEGREES}")


class Place(NamedTuple):
    name: str
    latitude: float
    longitude: float


def read_places(text: str) -> list[Place]:
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    if len(lines) > MOST_PLACES:
        raise ValidationError(f"A brief has at most {MOST_PLACES:,} places.")
    places = []
    for number, line in lines:
        found = LINE.fullmatch(line) if len(line) < 300 else None
        if not found or abs(float(found[2])) > 90 or abs(float(found[3])) > 180:
            raise ValidationError(
                f"Line {number} is not a name, latitude and longitude, like “Main St, 37.78, -122.41”. "
                "Street addresses are not looked up."
            )
        places.append(Place((found[1] or "").strip() or f"Place {number}", float(found[2]), float(found[3])))
    return places


def lines_from_file(name: str, file: IO[bytes]) -> str:
    """From any table that an import reads."""
    from waypost.files.importing import Import
    from waypost.files.options import Options

    lines: list[str] = []

    def collect(batch: "Batch") -> None:
        if len(lines) + len(batch.frame) > MOST_PLACES:
            raise Refusal(f"A brief has at most {MOST_PLACES:,} places.")
        for _, row in batch.records():
            label = " ".join(row.get("name", "").split())[:200]
            lines.append(f"{label}, {row['latitude']:.6f}, {row['longitude']:.6f}".removeprefix(", "))

    called = Field("name", Text(), synonyms="store, store name, shop, branch, site, place, * name, address")
    kind = Kind("a client's places", Face, (called, *coordinates(required=True)), collect, api_area="sales")
    with Import(kind, Options(dry_run=True)) as reading:
        reading.read_files([(name, file)])
        reading.store()
    return "\n".join(lines)
