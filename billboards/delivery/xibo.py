"""Xibo's proof-of-play export, `stats.csv`, as Xibo wrote it or as a spreadsheet saved it again."""

import numpy as np

from waypost.files.reading.tables import Table

OTHER_TYPES = ("layout", "widget", "event")
FIELDS = {
    "face": "display",
    "creative": "media",
    "time": "fromdt",
    "period_end": "todt",
    "count": "count",
    "total_seconds": "duration",
}


def is_stats(table: Table) -> bool:
    return {"type", *FIELDS.values()} <= {*_headers(table)}


def media_rows(table: Table, notes: list[str]) -> tuple[Table, dict[str, str]]:
    """The rows that are plays, and their fields' columns. One showing also gives a layout row."""
    if not is_stats(table):
        return table, {}
    headers = _headers(table)
    notes.append("Read it as Xibo's proof of play, and took only the rows whose type is media.")
    is_other = table.columns[headers.index("type")].matching(f"^({'|'.join(OTHER_TYPES)})$")
    columns = {name: str(headers.index(header) + 1) for name, header in FIELDS.items()}
    return table.taking(~is_other), columns | {"seconds": ""}


def unknown_types(table: Table) -> np.ndarray:
    """The numbers of the rows that `media_rows` left, though they are not media."""
    return table.row_numbers[~table.columns[_headers(table).index("type")].matching("^media$")]


def _headers(table: Table) -> list[str]:
    return ["".join(filter(str.isalnum, header.lower())) for header in table.headers]
