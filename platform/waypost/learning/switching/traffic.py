"""Vehicles on a grid: where they really went, and what had been received of them at a given moment.

A point is a complex number: metres east + 1j * metres north of the grid's south-west corner.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

METRES_A_DEGREE = 111_320
CELL_METRES = 500
TICK_SECONDS = 30
TICKS_A_SLICE = 10
SLICE_SECONDS = TICK_SECONDS * TICKS_A_SLICE
OFFLINE_AFTER_SECONDS = 300
TRAIL_SECONDS = np.array([30, 60, 120, 240, 480])
"""How far behind its latest fix a vehicle's trail is sampled."""
FASTEST_METRES_A_SECOND = 70
OUTSIDE, OFFLINE = -1, -2


@dataclass(frozen=True)
class Grid:
    south: float
    west: float
    rows: int
    columns: int

    @classmethod
    def around(cls, latitudes: ArrayLike, longitudes: ArrayLike, margin_cells: int = 6) -> "Grid":
        """Its corner is on a hundredth of a degree, so that most new screens leave the cells as they are."""
        margin = margin_cells * CELL_METRES / METRES_A_DEGREE
        south = float(np.floor(100 * (np.min(latitudes) - margin)) / 100)
        west = float(np.floor(100 * (np.min(longitudes) - margin / np.cos(np.radians(south)))) / 100)
        far = cls(south, west, 0, 0).project(np.max(latitudes), np.max(longitudes)) / CELL_METRES
        return cls(south, west, int(far.imag) + 1 + margin_cells, int(far.real) + 1 + margin_cells)

    def project(self, latitudes: ArrayLike, longitudes: ArrayLike) -> np.ndarray:
        east = (np.asarray(longitudes, float) - self.west) * np.cos(np.radians(self.south))
        return METRES_A_DEGREE * (east + 1j * (np.asarray(latitudes, float) - self.south))

    def coordinates(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        degrees = points / METRES_A_DEGREE
        return self.south + degrees.imag, self.west + degrees.real / np.cos(np.radians(self.south))

    def cells(self, points: np.ndarray) -> np.ndarray:
        row, column = np.floor(points.imag / CELL_METRES), np.floor(points.real / CELL_METRES)
        inside = (row >= 0) & (row < self.rows) & (column >= 0) & (column < self.columns)
        return np.where(inside, row * self.columns + column, OUTSIDE).astype(np.int64)

    def centres(self, cells: np.ndarray) -> np.ndarray:
        row, column = np.divmod(cells, self.columns)
        return CELL_METRES * (column + 0.5 + 1j * (row + 0.5))


@dataclass(frozen=True)
class Sightings:
    """What was known of the vehicles that were online: a row for each moment and vehicle."""

    moment: np.ndarray
    """An index into the times asked for."""
    vehicle: np.ndarray
    time: np.ndarray
    point: np.ndarray
    """The latest fix."""
    age: np.ndarray
    """Seconds from that fix until the end of its feed. A long silence suggests that it has parked."""
    lag: np.ndarray
    """Seconds from the end of its feed until the moment. Silence then suggests nothing."""
    trail: np.ndarray
    """(rows, TRAIL_SECONDS): how far it had come since each earlier moment."""


class Traffic:
    """Fixes of vehicles numbered from 0, at Unix times, in any order."""

    def __init__(
        self, grid: Grid, vehicle: np.ndarray, time: np.ndarray, point: np.ndarray, vehicles: int
    ) -> None:
        self.grid, self.vehicles = grid, vehicles
        # The vehicles' timelines lie end to end on one clock, so that one search serves them all.
        self._lane_seconds = 2.0**34
        clock, order = np.unique(vehicle * self._lane_seconds + time, return_index=True)
        point = point[order]
        # Receivers report jumps of hundreds of kilometres. Only earlier fixes judge one, as they must live.
        reach = 2 * CELL_METRES + FASTEST_METRES_A_SECOND * np.diff(clock, prepend=-np.inf)
        plausible = np.abs(np.diff(point, prepend=0)) <= reach
        clock, point = clock[plausible], point[plausible]
        # A far-off fix at each end gives every moment a fix before it and one after.
        self._clock = np.concatenate([[-self._lane_seconds], clock, [(vehicles + 1) * self._lane_seconds]])
        self._point = np.concatenate([[0], point, [0]])
        after_gap = np.diff(self._clock, prepend=-np.inf) > OFFLINE_AFTER_SECONDS
        self._online_since = np.maximum.accumulate(np.where(after_gap, self._clock, -np.inf))

    def points_at(self, times: np.ndarray) -> np.ndarray:
        """The truth, as (vehicles, times): between fixes, and NaN while offline. Never for deciding."""
        clock, latest = self._latest(times)
        gap = self._clock[latest + 1] - self._clock[latest]
        online = (gap <= OFFLINE_AFTER_SECONDS) | (self._clock[latest] == clock)
        step = self._point[latest + 1] - self._point[latest]
        return np.where(online, self._point[latest] + step * ((clock - self._clock[latest]) / gap), np.nan)

    def cells_at(self, times: np.ndarray) -> np.ndarray:
        parts = map(self.points_at, np.array_split(times, 1 + len(times) // 2000))  # to bound memory
        return np.hstack([np.where(np.isnan(points), OFFLINE, self.grid.cells(points)) for points in parts])

    def paths(self, starts: np.ndarray) -> np.ndarray:
        """The cell at each tick of the slices with these starts, as (slices, vehicles, ticks)."""
        times = starts[:, None] + TICK_SECONDS * np.arange(TICKS_A_SLICE)
        return self.cells_at(times.ravel()).reshape(self.vehicles, *times.shape).swapaxes(0, 1)

    def sightings(self, times: np.ndarray, lags: np.ndarray | int = 0) -> Sightings:
        """Made only of fixes at or before each time: a position between fixes would leak the next one.

        `lags`, which broadcast to (vehicles, times), are how long before each time the feed ends.
        """
        clock, latest = self._latest(times - lags)
        age = clock - self._clock[latest]
        vehicle, moment = np.nonzero(age + lags <= OFFLINE_AFTER_SECONDS)
        lag, latest = np.broadcast_to(lags, age.shape)[vehicle, moment], latest[vehicle, moment]
        earlier = np.maximum(self._clock[latest, None] - TRAIL_SECONDS, self._online_since[latest, None])
        point = self._point[latest]
        trail = point[:, None] - np.interp(earlier, self._clock, self._point)
        return Sightings(moment, vehicle, times[moment], point, age[vehicle, moment], lag, trail)

    def _latest(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        clock = np.arange(self.vehicles)[:, None] * self._lane_seconds + times
        return clock, np.searchsorted(self._clock, clock, side="right") - 1


def index_in(known: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Where each value stands in `known`, or -1."""
    if not len(known):
        return np.full(values.shape, -1)
    order = np.argsort(known)
    found = order[np.searchsorted(known, values, sorter=order).clip(max=len(known) - 1)]
    return np.where(known[found] == values, found, -1)


def take_known(array: np.ndarray, indices: np.ndarray, axis: int) -> np.ndarray:
    """`take`, with zeros where an index is -1."""
    return np.insert(array, array.shape[axis], 0, axis).take(indices, axis)


def take_table(array: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return take_known(take_known(array, rows, axis=0), columns, axis=1)
