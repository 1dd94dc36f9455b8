"""Counts for pairs of trips, at eight bytes for each pair that was seen."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np


def add_up(
    cells: Iterable[Any], amounts: Iterable[Any], lengths: Sequence[int], weights: Sequence[float], size: int
) -> np.ndarray:
    """A weighted sum of sparse vectors, which lie end to end in buffers of int32 cells and float32 amounts.

    It makes the same few numpy calls however many vectors there are, and those calls are most of the time.
    """
    weighted = np.array(weights).repeat(lengths)
    weighted *= np.frombuffer(b"".join(amounts), np.float32)
    return np.bincount(np.frombuffer(b"".join(cells), np.intc), weighted, size)


class PairCounts:
    """A sparse square table that grows an entry at a time, which scipy's formats do slowly.

    A row is a sorted `array` of cells beside one of counts, and numpy reads both without converting them.
    A trip's cell is its place plus `first_cell`, so that rows of several tables can be added up at once.
    """

    def __init__(self, row_count: int, first_cell: int = 0) -> None:
        self.cells = [array("i") for _ in range(row_count)]
        self.counts = [array("f") for _ in range(row_count)]
        self.totals = [0.0] * row_count
        self.first_cell = first_cell

    def add(self, rows: Iterable[int], trips: Sequence[int], amount: float) -> None:
        """Add to the count of each of these trips in each of these rows."""
        for row in rows:
            cells, counts = self.cells[row], self.counts[row]
            for trip in trips:
                cell = self.first_cell + trip
                place = bisect_left(cells, cell)
                if place < len(cells) and cells[place] == cell:
                    counts[place] += amount
                else:
                    cells.insert(place, cell)
                    counts.insert(place, amount)
            self.totals[row] += amount * len(trips)

    def link(self, trip: int, others: Sequence[int], amount: float) -> None:
        """Add each pair both ways."""
        self.add(others, (trip,), amount)
        self.add((trip,), others, amount)

    def count(self, row: int, trip: int) -> float:
        cell = self.first_cell + trip
        place = bisect_left(self.cells[row], cell)
        return self.counts[row][place] if cell in self.cells[row][place : place + 1] else 0.0

    def blend(self, rows: Sequence[int], weights: Sequence[float]) -> np.ndarray:
        """The weighted sum of some rows, as a dense vector."""
        cells, counts = [self.cells[row] for row in rows], [self.counts[row] for row in rows]
        size = self.first_cell + len(self.cells)
        return add_up(cells, counts, [*map(len, cells)], weights, size)[self.first_cell :]

    def to_array(self) -> np.ndarray:
        """(3, pairs) int32: row, trip, and the bits of the float32 count."""
        rows = np.arange(len(self.cells), dtype=np.intc).repeat([*map(len, self.cells)])
        cells, counts = (np.frombuffer(b"".join(part), np.intc) for part in (self.cells, self.counts))
        return np.stack([rows, cells - self.first_cell, counts])

    def restore(self, stored: np.ndarray, places: np.ndarray) -> None:
        """`places` moves each stored trip to its place today, keeping their order; -1 drops it."""
        places = places.astype(np.intc)
        rows, trips = places[stored[0]], places[stored[1]]
        kept = (rows >= 0) & (trips >= 0)
        rows, cells, counts = rows[kept], trips[kept] + self.first_cell, stored[2][kept].view(np.float32)
        spans = list(pairwise(np.searchsorted(rows, np.arange(len(self.cells) + 1)).tolist()))
        self.cells = [array("i", cells[start:end].tobytes()) for start, end in spans]
        self.counts = [array("f", counts[start:end].tobytes()) for start, end in spans]
        self.totals = np.bincount(rows, counts, len(self.cells)).tolist()
