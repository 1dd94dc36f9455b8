"""Logs that are longer than memory: read in pieces, which wait on disk while the others are checked."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import IO, Any, NamedTuple

import pandas as pd
import pyarrow as pa
from django.conf import settings

from waypost.errors import Refusal
from waypost.files import limits
from waypost.files.batches import Batch
from waypost.files.reading.grids import Grid, Recognise
from waypost.files.reading.tables import Column, Table, read_table

PIECE_ROWS = 100_000
SAMPLED_TEXTS = 200


class _Place(NamedTuple):
    offset: int
    size: int


class _Scratch:
    """A file with no name, so that nothing else can write to it and it goes when the process does."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None

    def put(self, value: object, instead_of: _Place | None = None) -> _Place:
        # In the data folder, since the system's temporary one may itself be memory.
        self._file = self._file or tempfile.TemporaryFile(dir=settings.DATA_FOLDER)  # noqa: SIM115
        data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        if instead_of and len(data) <= instead_of.size:
            return _Place(self._file.seek(instead_of.offset), self._file.write(data))
        return _Place(self._file.seek(0, 2), self._file.write(data))

    def get(self, place: _Place) -> Any:
        assert self._file
        self._file.seek(place.offset)
        return pickle.load(self._file)

    def close(self) -> None:
        if self._file:
            self._file.close()


def read_pieces(grid: Grid, recognise: Recognise, *, has_header: bool) -> Iterator[Table]:
    """The whole grid is read before the first is given, since its last row may show how dates are written."""
    runs = _runs(iter(grid.rows))
    first = read_table(replace(grid, rows=next(runs)), recognise, has_header=has_header)
    scratch, places = _Scratch(), []
    samples: dict[int, list[str]] = defaultdict(list)
    try:
        table = first
        for run in runs:
            rows_before = int(table.row_numbers[-1])
            table = read_table(Grid(chain([first.headers], run), first_row=0), recognise, has_header=True)
            table = replace(table, row_numbers=table.row_numbers + rows_before, has_header=first.has_header)
            if table.row_numbers[-1] > limits.ROWS:
                raise Refusal(f"It is over the limit of {limits.ROWS:,} rows a table. Split it.")
            places.append(scratch.put(table))
            for place, column in enumerate(table.columns):
                samples[place] += _sample(column)
        for place, texts in samples.items():
            own = _sample(first.columns[place]) if place < first.width else []
            grid.samples[place] = Column.of("", pa.array(own + texts, pa.string()))
        yield first
        yield from map(scratch.get, places)
    finally:
        scratch.close()


def _sample(column: Column) -> list[str]:
    return column.texts[:: len(column.texts) // SAMPLED_TEXTS + 1].to_pylist()


def _runs(rows: Iterator[Sequence[str]]) -> Iterator[Iterator[Sequence[str]]]:
    """A short last run joins the one before, so that each is long enough to show what kind of log it is."""
    ahead: list[Sequence[str]] = []
    fewest = PIECE_ROWS // 10 + 1

    def run() -> Iterator[Sequence[str]]:
        yield from chain(ahead, islice(rows, PIECE_ROWS))
        ahead[:] = islice(rows, fewest)
        if len(ahead) < fewest:
            yield from ahead
            ahead.clear()

    yield run()
    while ahead:
        yield run()


class Shelf:
    """An import's batches. Past a piece's worth of rows, only the one in hand need be in memory."""

    def __init__(self, *, may_use_disk: bool) -> None:
        self._may_use_disk, self._scratch = may_use_disk, _Scratch()
        self._batches: list[Batch] = []
        self._lengths: list[int] = []
        self._places: dict[int, tuple[_Place, _Place]] = {}

    @property
    def rows(self) -> int:
        return sum(self._lengths)

    def extend(self, batches: Iterable[Batch]) -> None:
        for batch in batches:
            self._batches.append(batch)
            self._lengths.append(len(batch.frame))
            if self._may_use_disk and (self._places or self.rows > PIECE_ROWS):
                self._put_away(len(self._batches) - 1)

    def __iter__(self) -> Iterator[Batch]:
        """Whatever is done to each is kept."""
        for number, batch in enumerate(self._batches):
            if places := self._places.get(number):
                (batch.table, batch.columns), (batch.frame, batch.related) = map(self._scratch.get, places)
            yield batch
            self._lengths[number] = len(batch.frame)
            if places:
                self._put_away(number)

    def regrouped(self) -> Iterator[Batch]:
        """For storing: each table is cut anew, so that a face's rows for a month are in one batch."""
        in_turn = iter(self)
        # The pieces of a table share its tally.
        for _, numbered in groupby(enumerate(self._batches), lambda pair: id(pair[1].tally)):
            numbers = [number for number, _ in numbered]
            if len(numbers) == 1:
                yield next(in_turn)
            else:
                count = sum(self._lengths[number] for number in numbers) // PIECE_ROWS + 1
                yield from self._regroup(islice(in_turn, len(numbers)), count)

    def close(self) -> None:
        self._scratch.close()

    def _regroup(self, pieces: Iterable[Batch], count: int) -> Iterator[Batch]:
        groups: dict[Any, list[_Place]] = defaultdict(list)
        related: dict[str, dict[int, Any]] = defaultdict(dict)
        for piece in pieces:
            keys = piece.frame[list(piece.importing.kind.parts_by)]
            months = {name: keys[name].dt.floor("30D") for name in keys.select_dtypes("datetimetz")}
            hashes = pd.util.hash_pandas_object(keys.assign(**months), index=False)
            for number, rows in piece.frame.groupby(hashes % count):
                groups[number].append(self._scratch.put(rows))
            for name, records in piece.related.items():
                related[name] |= records
        for left, places in reversed(list(enumerate(groups.values()))):
            frame = pd.concat(map(self._scratch.get, places))
            yield replace(piece, frame=frame, table=None, related=related, is_last=not left)

    def _put_away(self, number: int) -> None:
        batch = self._batches[number]
        texts, values = self._places.get(number, (None, None))
        self._places[number] = (
            texts or self._scratch.put((batch.table, batch.columns)),
            self._scratch.put((batch.frame, batch.related), values),
        )
        batch.table, batch.columns, batch.frame, batch.related = None, {}, pd.DataFrame(), {}
