"""The shape of a kind's table: all that reading and checking need to know of it."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

from django.db import models

from waypost.files.cells import Cell, Coordinate


@dataclass(frozen=True)
class Field:
    name: str
    cell: Cell
    required: bool = False
    synonyms: str = ""
    """Other headers, best first, between commas. Case, accents and spacing are ignored; `*` is any words."""
    example: str = ""
    """For the template."""
    may_be_empty: bool = False
    """The column is required, but not a value in it."""
    implies: Callable[[str], dict[str, str]] | None = None
    """What its header says of other fields, as "Monthly rate" does."""
    only_describes: bool = False
    """Rows that differ only in such fields are one record, like an hour listed for each of its weathers."""
    looks_like: str = ""
    """For a field that decides money or time: a pattern for the `words` of headers that might hold it.

    If the field has no column, an unused one with such a header is taken or asked about.
    """

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()


@dataclass(frozen=True)
class Schema:
    name: str
    model: type[models.Model]
    """Importing needs the right to change it, and exporting the right to view it."""
    fields: tuple[Field, ...]
    _: KW_ONLY
    key: tuple[str, ...] = ()
    """Rows that agree on these fields are one record: they are merged, or are bad where they differ."""
    parts_by: tuple[str, ...] = ()
    """A long import is stored in parts, in this order. Only the first may reject a row in `store`."""
    row_weight: int = 1
    """How many of a log's rows take as long to store as one of these."""
    together: str = ""
    """Rows that share this field's value go in together or not at all."""
    keeps_notes: bool = False
    """Columns that no field takes are gathered as a dict in the column `notes`."""

    def field(self, name: str) -> Field | None:
        return next((each for each in self.fields if each.name == name), None)


def coordinates(*, required: bool = False) -> tuple[Field, Field]:
    """Latitude and longitude, which a file may also give in one cell."""
    north = "lat, breitengrad, breite, latitud, * latitude, * lat, coord y, y"
    east = "lon, lng, long, langengrad, longitud, * longitude, * lon, * lng, coord x, x"
    return (
        Field("latitude", Coordinate(-90, 90), required, north, "37.754314"),
        Field("longitude", Coordinate(-180, 180), required, east, "-122.482169"),
    )
