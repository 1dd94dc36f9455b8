"""What counts as a view: passing within sight of a face or, in the paper's game, being in its cell."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array, csr_array, vstack

from waypost.learning.switching.traffic import TICK_SECONDS, TICKS_A_SLICE, Grid, Traffic, index_in

SIGHT_METRES = 150
WIDEST_ANGLE = np.radians(75)
"""From straight in front. Further round, a face is seen edge on."""
SQUARE_METRES = 100
ALL_SIDES = 360
STEPS_A_DEGREE = 100_000
KEY_SHAPE = (180 * STEPS_A_DEGREE + 1, 360 * STEPS_A_DEGREE + 1, ALL_SIDES + 1)
PATHS_AT_ONCE = 20_000


class Sites(Protocol):
    @property
    def keys(self) -> np.ndarray:
        """A whole number for each site, by which models know it. They may repeat."""

    def passes(self, traffic: Traffic, starts: np.ndarray) -> csr_array:
        """(slices * vehicles, sites): who really passed in the slices with these starts."""


def seen_at(sites: Sites, traffic: Traffic, starts: np.ndarray) -> np.ndarray:
    """(slices, sites, vehicles)"""
    passed = sites.passes(traffic, starts).toarray().reshape(len(starts), traffic.vehicles, len(sites.keys))
    return np.ascontiguousarray(passed.swapaxes(1, 2))


@dataclass(frozen=True)
class Cells:
    keys: np.ndarray

    def passes(self, traffic: Traffic, starts: np.ndarray) -> csr_array:
        distinct, columns = np.unique(self.keys, return_inverse=True)
        paths = index_in(distinct, traffic.paths(starts)).reshape(-1, TICKS_A_SLICE)
        return _flags(np.nonzero(paths >= 0)[0], paths[paths >= 0], (len(paths), len(distinct)))[:, columns]


@dataclass(frozen=True)
class Sights:
    """A key holds a face's place, to the metre, and its bearing. So a face that is moved or turned is new."""

    keys: np.ndarray

    @classmethod
    def of(cls, latitudes: ArrayLike, longitudes: ArrayLike, bearings: ArrayLike = ALL_SIDES) -> "Sights":
        """A bearing is the way that a face looks, in whole degrees clockwise from north."""
        north, east = (
            np.round(np.add(degrees, half) * STEPS_A_DEGREE).astype(np.int64)
            for degrees, half in ((latitudes, 90), (longitudes, 180))
        )
        return cls(np.asarray(np.ravel_multi_index((north, east, np.asarray(bearings, int)), KEY_SHAPE)))

    @cached_property
    def coordinates(self) -> tuple[np.ndarray, np.ndarray]:
        north, east, _ = np.unravel_index(self.keys, KEY_SHAPE)
        return north / STEPS_A_DEGREE - 90, east / STEPS_A_DEGREE - 180

    def cells(self, grid: Grid) -> np.ndarray:
        return grid.cells(grid.project(*self.coordinates))

    def passes(self, traffic: Traffic, starts: np.ndarray) -> csr_array:
        faces, bearings = traffic.grid.project(*self.coordinates), self.keys % KEY_SHAPE[2]
        fronts = np.where(bearings == ALL_SIDES, 0, 1j * np.exp(-1j * np.radians(bearings)))
        squares, faces_near = _squares_around(faces)
        parts = []
        for some in np.array_split(starts, 1 + len(starts) * traffic.vehicles // PATHS_AT_ONCE):
            times = some[:, None] + TICK_SECONDS * np.arange(TICKS_A_SLICE + 1)
            paths = traffic.points_at(times.ravel()).reshape(traffic.vehicles, *times.shape).swapaxes(0, 1)
            origins, steps = paths[..., :-1].ravel(), np.diff(paths).ravel()
            leg, face = _nearby(origins, steps, squares, faces_near)
            sees = _sees(origins[leg] - faces[face], steps[leg], fronts[face])
            shape = len(some) * traffic.vehicles, len(faces)
            parts.append(_flags(leg[sees] // TICKS_A_SLICE, face[sees], shape))
        return vstack(parts, format="csr")


def _sees(origins: np.ndarray, steps: np.ndarray, fronts: np.ndarray) -> np.ndarray:
    """For straight legs, measured from a face. Its front is a unit vector, or 0 if it is seen from all sides.

    Otherwise the vehicle must be in front of it and not driving away, with its back to it.
    """
    lengths = np.abs(steps) + 1e-9
    headings = steps / lengths
    to_nearest = -(origins * headings.conj()).real
    nearest = origins + headings * to_nearest.clip(0, lengths)
    aside = np.abs(origins + headings * to_nearest)
    to_first = to_nearest - np.sqrt((SIGHT_METRES**2 - aside**2).clip(0))
    first = origins + headings * to_first.clip(0, lengths)
    # On the way in the angle changes in one direction, by under 90 degrees, so its two ends tell all.
    at_first, at_last = (
        (point * fronts.conj()).real > np.cos(WIDEST_ANGLE) * np.abs(point) + 1 for point in (first, nearest)
    )
    return (np.abs(nearest) <= SIGHT_METRES) & ((fronts == 0) | (to_nearest >= 0) & (at_first | at_last))


def _square(points: np.ndarray) -> np.ndarray:
    row, column = (np.floor(axis / SQUARE_METRES).astype(np.int64) for axis in (points.imag, points.real))
    return (row << 32) + column


def _squares_around(faces: np.ndarray) -> tuple[np.ndarray, csr_array]:
    """The squares in which a probe may be on a leg that sees a face, and flags as (squares, faces)."""
    steps = int(np.ceil(SIGHT_METRES / SQUARE_METRES + 0.5))
    side = SQUARE_METRES * np.arange(-steps, steps + 1)
    around = _square(faces[:, None] + (side[:, None] + 1j * side).ravel())
    squares, rows = np.unique(around.ravel(), return_inverse=True)
    return squares, _flags(rows, np.arange(len(faces)).repeat(around.shape[1]), (len(squares), len(faces)))


def _nearby(
    origins: np.ndarray, steps: np.ndarray, squares: np.ndarray, faces_near: csr_array
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of leg and face that are worth testing, found by probing each leg once in a square's width."""
    probes = np.nan_to_num(np.abs(steps) // SQUARE_METRES + 1).astype(int)  # none while offline
    leg = np.arange(len(steps)).repeat(probes)
    along = (np.arange(len(leg)) - (probes.cumsum() - probes)[leg] + 0.5) / probes[leg]
    square = index_in(squares, _square(origins[leg] + steps[leg] * along))
    crossed = _flags(leg[square >= 0], square[square >= 0], (len(steps), len(squares)))
    return (crossed @ faces_near).nonzero()


def _flags(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    return coo_array((np.ones(len(rows), bool), (rows, columns)), shape).tocsr()
