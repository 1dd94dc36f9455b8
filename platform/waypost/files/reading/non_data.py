"""Rows that are not data: empty ones, totals, repeated headers and footnotes."""

import re

import numpy as np

from waypost.files.reading.tables import Table

TOTAL = (
    r"^((grand|sub)[ -]?)?"
    r"(totale?s?|totaal|sum|summe|suma|somme|gesamt(summe)?|insgesamt|razem|итого|合计|合計)"
    r"( (général|general|for .*|of .*|\(.*\)|\w+:.*))?\s*(:.*)?$"
)
AMOUNT = re.compile(r"(?!\d\d?\.\d\d?\.\d)([A-Z]{3} )?\W{0,4}\d[\d.,' ]{0,30}\W{0,4}( [A-Za-z]+)?|[-–—]|=.*")
RULE = r"^[-=_*`~]{3,}$"
FOOTNOTE_ROWS = 8
MOST_TOTALS = 5000


def data_rows(table: Table, notes: list[str]) -> Table:
    filled = np.add.reduce([column.filled() for column in table.columns], dtype=np.int16)
    keep = (filled > 0) & ~((filled == 1) & table.columns[0].matching(RULE))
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
        or (" " in text and len(text) > 8 and not filled[full[-1] : position].all())
    ]


def _totals(table: Table, filled: np.ndarray) -> list[int]:
    """A label and then only amounts, in a closing or a sparse row: an advertiser called Total stays."""
    rows = np.flatnonzero(filled)
    labelled = np.flatnonzero(np.any([column.matching(TOTAL) for column in table.columns], axis=0))
    found = []
    for position in labelled[-MOST_TOTALS:].tolist():
        label, *others = filter(None, table.row(position))
        stands_out = position in rows[-3:] or filled[position] < filled[max(position - 1, 0)]
        if stands_out and re.match(TOTAL, label, re.IGNORECASE) and all(map(AMOUNT.fullmatch, others)):
            found.append(position)
    if len(rows) > 2 and not found and _adds_up(table, rows):
        found.append(int(rows[-1]))
    return found


def _adds_up(table: Table, rows: np.ndarray) -> bool:
    """Whether the last row has no label, and only sums of the columns above it."""
    last = [(column, text) for column in table.columns if (text := column[rows[-1]])]
    if table.columns[0][rows[-1]] or not all(AMOUNT.fullmatch(text) for _, text in last):
        return False
    return all(
        np.array([*map(_cents, column.texts.to_pylist())])[column.codes[rows[:-1]]].sum() == _cents(text)
        for column, text in last
    )


def _cents(text: str) -> int:
    """Roughly: only to tell a sum from a row that lacks its code."""
    decimals = re.search(r"[.,](\d\d?)\D{0,5}$", text)
    return int(re.sub("[^0-9]", "", text)[:15] or 0) * 10 ** (2 - len(decimals[1]) if decimals else 2)
