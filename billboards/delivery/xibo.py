"""Xibo's proof-of-play export, `stats.csv`, as Xibo wrote it or as a spreadsheet saved it again."""

from waypost.files.reading.tables import Table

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
    is_media = table.columns[headers.index("type")].matching("^media$")
    columns = {name: str(headers.index(header) + 1) for name, header in FIELDS.items()}
    return table.taking(is_media), columns | {"seconds": ""}


def _headers(table: Table) -> list[str]:
    return ["".join(filter(str.isalnum, header.lower())) for header in table.headers]
