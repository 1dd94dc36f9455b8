"""A grid's header and data, in columns that hold each distinct text once."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from waypost.errors import Refusal
from waypost.files import limits
from waypost.files.reading.grids import HEAD_ROWS, Grid, Recognise
from waypost.files.writing import FORMULA_START

CHUNK_ROWS = 500  # small enough to be freed before Python's collector has to look at the rows
PADDING = " \t\r\n\x1a\u00a0\u2007\u202f\u200b\u200e\u200f\u3000\ufeff"


@dataclass(frozen=True)
class Column:
    header: str
    texts: pa.Array
    codes: np.ndarray
    """For each row, its place in `texts`."""

    @classmethod
    def of(cls, header: str, cells: pa.Array | pa.ChunkedArray) -> "Column":
        encoded = pc.dictionary_encode(cells)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        texts = pc.utf8_trim(encoded.dictionary, PADDING)
        if pc.any(pc.match_substring(texts, "\0")).as_py():
            raise Refusal(f"Column “{header}” holds a NUL character. Remove it.")
        if pc.any(pc.starts_with(texts, "'")).as_py():
            texts = pc.replace_substring_regex(texts, f"^'({FORMULA_START})", r"\1")
        if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
            texts = pc.replace_substring(pc.utf8_normalize(texts, "NFC"), "\u00a0", " ")
        return cls(header, texts, encoded.indices.to_numpy())

    def __getitem__(self, position: int) -> str:
        return self.texts[self.codes[position]].as_py()

    def cells(self) -> pa.Array:
        return self.texts.take(self.codes)

    def filled(self) -> np.ndarray:
        return pc.not_equal(self.texts, "").to_numpy(zero_copy_only=False)[self.codes]

    def matching(self, pattern: str) -> np.ndarray:
        found = pc.match_substring_regex(self.texts, pattern, ignore_case=True)
        return found.to_numpy(zero_copy_only=False)[self.codes]

    def taking(self, rows: np.ndarray) -> "Column":
        """Only those rows, and only their texts."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        return Column(self.header, self.texts.filter(used), (np.cumsum(used, dtype=np.int32) - 1)[codes])


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    row_numbers: np.ndarray
    width: int
    """Columns past this lie beyond the header."""
    has_header: bool

    @property
    def headers(self) -> list[str]:
        return [column.header for column in self.columns[: self.width]]

    def row(self, position: int) -> list[str]:
        return [column[position] for column in self.columns]

    def taking(self, rows: np.ndarray) -> "Table":
        columns = [column.taking(rows) for column in self.columns]
        return Table(columns, self.row_numbers[rows], self.width, self.has_header)


def read_table(grid: Grid, recognise: Recognise, *, has_header: bool) -> Table:
    rows = iter(grid.rows)
    head = [_within_limit(row) for row in islice(rows, HEAD_ROWS)]
    if not any(map(_filled, head)):
        raise Refusal("It is empty.")
    has_header = has_header or grid.first_row == 0
    start = 1 if grid.first_row == 0 else _header_place(head, recognise) + 1 if has_header else 0
    if any(map(_filled, head[: max(start - 1, 0)])):
        grid.notes.append(f"Took row {start} as the header, and passed over the rows above it.")
    elif has_header and grid.first_row and not recognise(head[start - 1]):
        grid.notes.append(
            f"Took row {start} as the header, though none of it is known. "
            "If it is data, say that there is no header (in a command, --no-header)."
        )
    names = [" ".join(name.strip(PADDING).split()) for name in head[start - 1]] if has_header else []
    cells = _columns(chain(head[start:], rows), len(names))
    width = len(names) or max(map(len, head))
    names += [""] * (len(cells) - len(names))
    columns = [Column.of(name or f"Column {place + 1}", cells.pop(0)) for place, name in enumerate(names)]
    return Table(columns, np.arange(len(columns[0].codes)) + start + grid.first_row, width, has_header)


def _within_limit(row: Sequence[str]) -> Sequence[str]:
    if len(row) > limits.COLUMNS:
        raise Refusal(f"It is over the limit of {limits.COLUMNS:,} columns a table.")
    return row


def _filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip(PADDING))


def _header_place(head: list[Sequence[str]], recognise: Recognise) -> int:
    """The row with most known headers or, with none, the first that is about as wide as the table."""
    widest = max(map(_filled, head))
    known, _, place = max((recognise(row), _filled(row), -place) for place, row in enumerate(head))
    return -place if known else next(place for place, row in enumerate(head) if _filled(row) > 0.6 * widest)


def _columns(rows: Iterator[Sequence[str]], width: int) -> list[pa.ChunkedArray]:
    chunks, count = [], 0
    while chunk := list(map(_within_limit, islice(rows, CHUNK_ROWS))):
        count, width = count + len(chunk), max(width, *map(len, chunk))
        if count > limits.ROWS or count * width > limits.CELLS:
            raise Refusal(
                f"It is over the limit of {limits.ROWS:,} rows or {limits.CELLS:,} cells a table. Split it."
            )
        try:
            chunks.append(pa.array(chunk, pa.list_(pa.string())))
        except UnicodeError as error:
            raise Refusal(f"It holds text that is not Unicode: {error}.") from None
    padded = pc.list_slice(
        pa.chunked_array(chunks, pa.list_(pa.string())), 0, width, return_fixed_size_list=True
    )
    chunks.clear()
    return [pc.list_element(padded, place).fill_null("") for place in range(width)]


def without_dbase_type(header: str) -> str:
    return re.sub(r",[CNDLF](,\d+){0,2}$", "", header)
