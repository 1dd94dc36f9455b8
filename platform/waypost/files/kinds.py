"""Declaring, in a subject's `kinds.py`, what can be imported and exported. This module loads no pandas.

register(Kind(
    "places", Place,
    fields=(Field("category", Text(100), required=True, synonyms="type, kind"), *coordinates(required=True)),
    store=store_places, export=export_places,
))
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

from django.db import models

from waypost.core.discovery import discover
from waypost.errors import Refusal
from waypost.files.cells import Cell, Coordinate, Reference

if TYPE_CHECKING:
    import pandas as pd

    from waypost.files.batches import Batch, Importing
    from waypost.files.reading.archives import Member

ExportRows = Callable[[date | None, date | None], Iterable[Sequence[Any]]]
"""Takes the first and last day, both included and either missing. Gives plain values in column order."""

Reader = Callable[["Member"], "Iterable[pd.DataFrame] | None"]
"""Reads a format of the kind's own, or gives None after looking only at the member's `name` and `head`.

Its frames have the columns and types of `Batch.frame`, and line numbers as their index. They are checked for
missing required values and numbers out of range. No frames at all pass the file over, as for an index.
"""

Spool = Callable[["Iterator[Batch]", "Importing"], Callable[[], object]]
"""Takes batches as they are read, outside any transaction, and gives the step that records them in one."""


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

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()


@dataclass(frozen=True)
class Kind:
    name: str
    model: type[models.Model]
    """Importing needs the right to change it, and exporting the right to view it."""
    fields: tuple[Field, ...]
    store: "Callable[[Batch], None] | None" = None
    """Saves one file's good rows, in the import's transaction. `storing` has the usual ways."""
    spool: Spool | None = None
    """Instead of `store`, for more rows than fit in memory."""
    key: tuple[str, ...] = ()
    """Rows that agree on these fields are one record: they are merged, or are bad where they differ."""
    parts_by: tuple[str, ...] = ()
    """A long import is stored in parts, in the order of these fields. `store` must then reject no row."""
    together: str = ""
    """Rows that share this field's value go in together or not at all."""
    keeps_notes: bool = False
    """Columns that no field takes are gathered as a dict in the column `notes`."""
    readers: tuple[Reader, ...] = ()
    export: ExportRows | None = None
    description: str = ""

    def field(self, name: str) -> Field | None:
        return next((each for each in self.fields if each.name == name), None)

    def creatable(self) -> list["Kind"]:
        """The kinds whose records `--create-missing` may add."""
        cells = [each.cell for each in self.fields]
        return [get_kind(cell.kind) for cell in cells if isinstance(cell, Reference) and cell.creatable]

    def permission(self, action: str) -> str:
        return f"{self.model._meta.app_label}.{action}_{self.model._meta.model_name}"


@dataclass(frozen=True)
class Export:
    """A table that can only be exported."""

    name: str
    columns: tuple[str, ...]
    rows: ExportRows
    permission: str
    description: str = ""


_kinds: dict[str, Kind] = {}
_exports: dict[str, Export] = {}


def register(declared: Kind | Export) -> None:
    if isinstance(declared, Export):
        _exports[declared.name] = declared
        return
    _kinds[declared.name] = declared
    if declared.export:
        columns = tuple(field.name for field in declared.fields)
        register(
            Export(declared.name, columns, declared.export, declared.permission("view"), declared.description)
        )


def coordinates(*, required: bool = False) -> tuple[Field, Field]:
    """Latitude and longitude, which a file may also give in one cell."""
    north = "lat, breitengrad, breite, latitud, * latitude, * lat, coord y, y"
    east = "lon, lng, long, langengrad, longitud, * longitude, * lon, * lng, coord x, x"
    return (
        Field("latitude", Coordinate(-90, 90), required, north, "37.754314"),
        Field("longitude", Coordinate(-180, 180), required, east, "-122.482169"),
    )


def importable() -> dict[str, Kind]:
    discover("kinds")
    return _kinds


def exportable() -> dict[str, Export]:
    discover("kinds")
    return _exports


def get_kind(name: str) -> Kind:
    if name not in importable():
        raise Refusal(f"“{name}” cannot be imported. Choose from {', '.join(sorted(_kinds))}.")
    return _kinds[name]


def get_export(name: str) -> Export:
    if name not in exportable():
        raise Refusal(f"“{name}” cannot be exported. Choose from {', '.join(sorted(_exports))}.")
    return _exports[name]
