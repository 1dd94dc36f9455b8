"""Rows that are not data: empty ones, totals, repeated headers and footnotes."""

import re

import numpy as np

from waypost.files.reading.tables import Table

TOTAL = (
    r"^((grand|sub)[ -]?)?"
    r"(totale?s?|totaal|sum|summe|suma|somme|gesamt(summe)?|insgesamt|razem|итого|合计|合計)"
    r"( (général|general|for .*|of .*|\(.*\)))?\s*(:.*)?$"
)
AMOUNT = re.compile(r"([A-Z]{3} )?[^\w]*\d[\d.,' ]*[^\w]*( [A-Za-z]+)?|[-–—]|=.*")
FOOTNOTE_ROWS = 8


def without_clutter(table: Table, notes: list[str]) -> Table:
    filled = sum((column.filled().astype(np.int16) for column in table.columns), np.int16(0))
    keep = np.asarray(filled > 0)
    for what, find in (("a repeated header", _headers), ("a footnote", _footnotes), ("totals", _totals)):
        if positions := find(table, np.where(keep, filled, 0)):
            keep[positions] = False
            numbers = ", ".join(map(str, table.row_numbers[sorted(positions)[:10]]))
            notes.append(f"Passed over row {numbers}{' and more' * (len(positions) > 10)} as {what}.")
    return table if keep.all() else table.taking(keep)


def _headers(table: Table, filled: np.ndarray) -> list[int]:
    named = [each for place, each in enumerate(table.columns) if each.header != f"Column {place + 1}"]
    same = np.full(len(filled), bool(named))
    for column in named:
        if same.any():
            same &= column.matching(rf"^\Q{column.header.replace(chr(92), '')}\E$")
    return np.flatnonzero(same).tolist()


def _footnotes(table: Table, filled: np.ndarray) -> list[int]:
    """Closing rows of one cell: sentences set off by an empty row, or marked as remarks."""
    full = np.flatnonzero(filled > 1)
    if not len(full):
        return []
    closing = [int(each) for each in np.flatnonzero(filled[full[-1] + 1 :]) + full[-1] + 1][-FOOTNOTE_ROWS:]
    return [
        position
        for position in closing
        if re.search(r"^[#*(©]|: ", text := "".join(table.row(position)))
        or (" " in text and not filled[full[-1] : position].all())
    ]


def _totals(table: Table, filled: np.ndarray) -> list[int]:
    """A label with only amounts beside it, so that an advertiser called Total stays."""
    labelled = np.flatnonzero(np.any([column.matching(TOTAL) for column in table.columns[:4]], axis=0))
    found = [
        int(position)
        for position in labelled[-1000:]
        if sum(not AMOUNT.fullmatch(cell) for cell in table.row(position) if cell) == 1
    ]
    rows = np.flatnonzero(filled)
    if len(rows) > 2 and not found and _adds_up(table, rows):
        found.append(int(rows[-1]))
    return found


def _adds_up(table: Table, rows: np.ndarray) -> bool:
    """Whether the last row has no label, and only sums of the columns above it."""
    last = [(column, column[rows[-1]]) for column in table.columns if column[rows[-1]]]
    if (
        len(last) >= table.width
        or table.columns[0][rows[-1]]
        or not all(AMOUNT.fullmatch(t) for _, t in last)
    ):
        return False

    def digits(text: str) -> float:
        whole, cents = re.fullmatch(r"(.*?)(?:[.,](\d\d?))?\D*", text, re.DOTALL).groups("0")  # type: ignore[union-attr]
        return float(f"{re.sub('[^0-9]', '', whole)}.{cents}")

    return all(
        np.isclose(
            np.array([*map(digits, column.texts.to_pylist())])[column.codes[rows[:-1]]].sum(), digits(text)
        )
        for column, text in last
    )
