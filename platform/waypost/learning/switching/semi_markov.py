"""The paper's mobility model (equations 2 to 4): a semi-Markov chain for each vehicle."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from waypost.learning.switching.sites import Cells, Sights
from waypost.learning.switching.traffic import OFFLINE, TICKS_A_SLICE, Sightings, Traffic, index_in

NEGLIGIBLE = 1e-3
CELL_BITS = 32


def next_move(path: np.ndarray, states: int, horizon: int) -> np.ndarray:
    """Equation 2's z, as (ticks, from, to): the chance that a stay ends after exactly so many ticks, there.

    `path` is the state at each tick. Z is the running sum over ticks.
    """
    arrivals = np.flatnonzero(np.diff(path, prepend=-1))
    origins, destinations, stays = path[arrivals[:-1]], path[arrivals[1:]], np.diff(arrivals)
    moves = np.zeros((horizon + 1, states, states), np.float32)
    soon = stays <= horizon
    chance = 1 / np.bincount(origins, minlength=states)[origins[soon]]
    np.add.at(moves, (stays[soon], origins[soon], destinations[soon]), chance)
    return moves


def whereabouts(moves: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Equation 3's G, as (ticks, from, targets): the chance of being in a target state at each tick."""
    ticks, states, _ = moves.shape
    made = np.flatnonzero(moves > 0)
    first_moves = csr_array((moves.take(made), divmod(made, states)), (ticks * states, states))
    not_moved = 1 - first_moves.sum(axis=1).reshape(ticks, states).cumsum(axis=0)
    chances = (np.arange(states)[:, None] == targets) * not_moved[:, :, None]
    for tick in range(ticks - 1):
        # A first move after any stay, and then so many more ticks from where it led.
        chances[tick + 1 :] += (first_moves @ chances[tick]).reshape(chances.shape)[1 : ticks - tick]
    return chances


def chance_of_passing(whereabouts: np.ndarray) -> np.ndarray:
    """Equation 4. It takes the ticks to be independent, so it counts a vehicle that lingers many times."""
    return 1 - np.prod(1 - whereabouts, axis=0)


@dataclass(frozen=True)
class SemiMarkov:
    """Equation 4 worked out for each vehicle and each cell that it has been in."""

    sites: np.ndarray
    """Cells."""
    states: np.ndarray
    """Each row's vehicle and cell, packed."""
    table: np.ndarray
    """(states, cells)"""
    renumbering: np.ndarray | None = None
    """For traffic other than it was fitted on: each vehicle's number there, or -1."""

    @classmethod
    def fit(cls, traffic: Traffic, times: np.ndarray, cells: np.ndarray) -> "SemiMarkov":
        """`times` are consecutive ticks."""
        states, tables = [], []
        for vehicle, path in enumerate(traffic.cells_at(times)):
            seen, steps = np.unique(path, return_inverse=True)
            moves = next_move(steps, len(seen), TICKS_A_SLICE - 1)
            passing = chance_of_passing(whereabouts(moves, index_in(seen, cells)))
            useful = passing.max(axis=1) > NEGLIGIBLE
            states.append(_packed(np.array(vehicle), seen[useful]))
            tables.append(passing[useful].astype(np.float16))
        return cls(cells, np.concatenate(states), np.concatenate(tables))

    def chances(self, sightings: Sightings, cell_now: np.ndarray) -> np.ndarray:
        """(sightings, cells). A vehicle with no history where it is now is expected to stay."""
        vehicle = sightings.vehicle if self.renumbering is None else self.renumbering[sightings.vehicle]
        rows = index_in(self.states, _packed(vehicle, cell_now))
        chances = (cell_now[:, None] == self.sites).astype(np.float32)
        chances[rows >= 0] = self.table[rows[rows >= 0]]
        return chances


@dataclass(frozen=True)
class WithinSight:
    """The chain knows only cells. A face gets the share of its cell's passes that came within its sight."""

    sites: np.ndarray
    chain: SemiMarkov
    shares: np.ndarray

    @classmethod
    def fit(cls, traffic: Traffic, times: np.ndarray, sights: Sights) -> "WithinSight":
        cells = Cells(sights.cells(traffic.grid))
        seen, inside = (each.passes(traffic, times[::TICKS_A_SLICE]).sum(axis=0) for each in (sights, cells))
        return cls(sights.keys, SemiMarkov.fit(traffic, times, cells.keys), (seen / (inside + 1)).clip(max=1))

    def chances(self, sightings: Sightings, cell_now: np.ndarray) -> np.ndarray:
        return self.chain.chances(sightings, cell_now) * self.shares


def _packed(vehicle: np.ndarray, cell: np.ndarray) -> np.ndarray:
    return (vehicle.astype(np.int64) << CELL_BITS) + (cell - OFFLINE)
