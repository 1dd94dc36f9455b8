"""Declaring, in a subject's `files.py`, what can be imported and exported. This module loads no pandas.

register(Kind(
    "places", Place,
    fields=(Field("category", Text(100), required=True, synonyms="type, kind"), *coordinates(required=True)),
    store=store_places, export=export_places, api_area="positions",
))
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import date
from typing import TYPE_CHECKING, Any

from waypost.core.discovery import discover
from waypost.core.sides import sides_of
from waypost.errors import Refusal
from waypost.files.cells import Reference
from waypost.files.fields import Field, Schema, coordinates

if TYPE_CHECKING:
    import pandas as pd

    from waypost.files.batches import Batch, Importing
    from waypost.files.reading.archives import Member
    from waypost.files.reading.tables import Table

__all__ = ["Export", "Field", "Kind", "coordinates", "register"]  # what a declaration needs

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
class Kind(Schema):
    store: "Callable[[Batch], None] | None" = None
    """Saves one file's good rows, in the import's transaction. `storing` has the usual ways."""
    spool: Spool | None = None
    """Instead of `store`, for more rows than fit in memory."""
    check: "Callable[[Batch], None] | None" = None
    """Sees the checked rows before any is stored. It may ask, reject or convert, and writes nothing."""
    streams: bool = False
    """A long table is read and checked in pieces. It needs `parts_by`, and can have no `key`."""
    adapt: "Callable[[Table, list[str]], tuple[Table, dict[str, str]]] | None" = None
    """For another system's export: takes the notes too, and gives the rows to read and their `--map`."""
    readers: tuple[Reader, ...] = ()
    export: ExportRows | None = None
    description: str = ""
    _: KW_ONLY
    api_area: str
    """A key needs this area's `write` scope to send such a file."""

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
    _: KW_ONLY
    sides: Sequence[str]
    """It is offered while these are switched on: "media", "trips" or neither."""


_kinds: dict[str, Kind] = {}
_exports: dict[str, Export] = {}


def register(declared: Kind | Export) -> None:
    if isinstance(declared, Export):
        _exports[declared.name] = declared
        return
    _kinds[declared.name] = declared
    if declared.export:
        columns = tuple(field.name for field in declared.fields)
        view, sides = declared.permission("view"), sides_of(declared.model.__module__)
        register(Export(declared.name, columns, declared.export, view, declared.description, sides=sides))


def importable() -> dict[str, Kind]:
    discover("files")
    return _kinds


def exportable() -> dict[str, Export]:
    discover("files")
    return _exports


def get_kind(name: str) -> Kind:
    if name not in importable():
        raise Refusal(f"“{name}” cannot be imported. Choose from {', '.join(sorted(_kinds))}.")
    return _kinds[name]


def get_export(name: str) -> Export:
    if name not in exportable():
        raise Refusal(f"“{name}” cannot be exported. Choose from {', '.join(sorted(_exports))}.")
    return _exports[name]
