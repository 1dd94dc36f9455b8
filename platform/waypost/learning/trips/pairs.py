"""Counts for pairs of trips, at eight bytes for each pair that was seen."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from operator import mul

import numpy as np


class PairCounts:
    """A sparse square table that grows an entry at a time, which scipy's formats do slowly.

    A row is a sorted `array` of trips beside one of counts, and numpy reads both without converting them.
    """

    def __init__(self, row_count: int) -> None:
        self.trips = [array("i") for _ in range(row_count)]
        self.counts = [array("f") for _ in range(row_count)]
        self.totals = [0.0] * row_count

    def add(self, row: int, trip: int, amount: float) -> None:
        trips = self.trips[row]
        place = bisect_left(trips, trip)
        if place < len(trips) and trips[place] == trip:
            self.counts[row][place] += amount
        else:
            trips.insert(place, trip)
            self.counts[row].insert(place, amount)
        self.totals[row] += amount

    def count(self, row: int, trip: int) -> float:
        place = bisect_left(self.trips[row], trip)
        return self.counts[row][place] if trip in self.trips[row][place : place + 1] else 0.0

    def row(self, row: int, length: int) -> np.ndarray:
        return np.bincount(
            np.frombuffer(self.trips[row], np.intc), np.frombuffer(self.counts[row], np.float32), length
        )

    def total(self, rows: Sequence[int], weights: Sequence[float]) -> float:
        return sum(map(mul, [self.totals[row] for row in rows], weights))

    def blend(self, rows: Sequence[int], weights: Sequence[float], length: int) -> np.ndarray:
        """The weighted sum of some rows, as a dense vector."""
        chosen = [self.trips[row] for row in rows]
        trips = np.frombuffer(b"".join(chosen), np.intc)
        counts = np.frombuffer(b"".join([self.counts[row] for row in rows]), np.float32)
        return np.bincount(trips, counts * np.array(weights).repeat([*map(len, chosen)]), length)

    def to_array(self) -> np.ndarray:
        """(3, pairs) int32: row, trip, and the bits of the float32 count."""
        rows = np.arange(len(self.trips), dtype=np.intc).repeat([*map(len, self.trips)])
        return np.stack(
            [rows, *(np.frombuffer(b"".join(part), np.intc) for part in (self.trips, self.counts))]
        )

    @classmethod
    def from_array(cls, stored: np.ndarray, places: np.ndarray, row_count: int) -> "PairCounts":
        """`places` moves each stored trip to its place today, keeping their order; -1 drops it."""
        rows, trips = places[stored[0]], places[stored[1]].astype(np.intc)
        kept = (rows >= 0) & (trips >= 0)
        rows, trips, counts = rows[kept], trips[kept], stored[2][kept].view(np.float32)
        ends = np.searchsorted(rows, np.arange(row_count + 1)).tolist()
        table = cls(row_count)
        for row in range(row_count):
            table.trips[row].frombytes(trips[ends[row] : ends[row + 1]].tobytes())
            table.counts[row].frombytes(counts[ends[row] : ends[row + 1]].tobytes())
        table.totals = np.bincount(rows, counts, row_count).tolist()
        return table
