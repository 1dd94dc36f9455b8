"""Sharing screens' audiences as a flow: from campaigns, through pools of hours, into the time that is free.

A cell is one clock hour of one screen, and a share is a part of its loop. An hour is worth the same to every
campaign, so whether all of them fit is a maximum flow, which is solved exactly and far faster than a general
linear programme.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_flow

STEPS = 10**9  # SciPy's flows are 32-bit integers, so all that is wanted is counted in so many steps
SPREADING_ROUNDS = 8


@dataclass(frozen=True)
class Supply:
    """Tables are (screens, days, 24)."""

    audience: np.ndarray
    """The impressions of the whole loop. None are left in an hour that is closed, dark or begun."""
    free: np.ndarray
    """The share that is not sold, held or blocked."""


@dataclass(frozen=True)
class Demand:
    impressions: float
    """What it still needs."""
    cells: np.ndarray
    """Where it may play, as places in a flattened table."""
    most: np.ndarray
    """Its greatest share of each."""
    days_left: int = 0
    """After today."""
    group: int = 0
    together: np.ndarray | float = 1.0
    """The greatest share of each cell for its whole group, whose members compete and are kept apart."""


class Pools:
    """Cells that every campaign sees alike are one pool: a million hours make a few thousand.

    An arc joins a demand to a pool, and a flow gives each arc's impressions. Competitors enter a pool
    by a lane that they share, and all others by another. Cells that differ in `apart` are never pooled.
    """

    def __init__(self, supply: Supply, demands: Sequence[Demand], apart: np.ndarray | None = None) -> None:
        audience, free = supply.audience.ravel(), supply.free.ravel()
        self._demands = demands
        # Two cells' sums of random numbers are equal only if the same numbers went into both.
        marks, keys = free.astype(float), np.random.default_rng(0).uniform(1, 2, (len(demands) + 1, 3))
        if apart is not None:
            marks += keys[-1, 0] * apart.ravel()
        for demand, key in zip(demands, keys, strict=False):
            marks[demand.cells] += key[0] + key[1] * demand.most + key[2] * demand.together
        self._pool_of, found = pd.factorize(marks)
        self._example = np.empty(len(found), int)
        self._example[self._pool_of] = np.arange(len(marks))
        self.audience = np.bincount(self._pool_of, audience, len(found))
        self.room = self.audience * free[self._example]

        arcs = [np.zeros((5, 0))]
        for number, demand in enumerate(demands):
            own = self._pool_of[demand.cells]
            once = np.flatnonzero((self._example[own] == demand.cells) & (self.room[own] > 0))
            together = np.broadcast_to(demand.together, len(own))[once]
            group = np.where(together < 1, demand.group + 1, 0)
            arcs.append(np.array([np.full(len(once), number), own[once], group, demand.most[once], together]))
        *places, most, together = np.concatenate(arcs, axis=1)
        self.demand, self.pool, group = np.array(places, int)
        self.limit = np.minimum(np.minimum(most, together) * self.audience[self.pool], self.room[self.pool])
        _, first, self._lane = np.unique(
            group * len(found) + self.pool, return_index=True, return_inverse=True
        )
        self._pool_of_lane = self.pool[first]
        self._lane_room = together[first] * self.audience[self._pool_of_lane]
        self.nothing = np.zeros(len(self.pool))

    def of_arcs(self, table: np.ndarray) -> np.ndarray:
        """Each arc's value in a table that was kept `apart`."""
        return table.ravel()[self._example[self.pool]]

    def scaled(self, table: np.ndarray) -> "Pools":
        """With audiences multiplied by a table that was kept `apart`."""
        pools, by = copy(self), table.ravel()[self._example]
        pools.audience, pools.room = self.audience * by, self.room * by
        pools.limit, pools._lane_room = self.limit * by[self.pool], self._lane_room * by[self._pool_of_lane]
        return pools

    def totals(self, flow: np.ndarray) -> np.ndarray:
        """By demand."""
        return np.bincount(self.demand, flow, len(self._demands))

    def shares(self, flow: np.ndarray) -> list[np.ndarray]:
        """Each demand's share of each of its cells."""
        by_pool, found = np.zeros(len(self.room)), []
        edges = np.searchsorted(self.demand, np.arange(len(self._demands) + 1))
        for demand, start, stop in zip(self._demands, edges, edges[1:], strict=False):
            own = self.pool[start:stop]
            by_pool[own] = flow[start:stop] / self.audience[own]
            found.append(by_pool[self._pool_of[demand.cells]])
            by_pool[own] = 0
        return found

    def spread(self, flow: np.ndarray, wanted: np.ndarray, usable: np.ndarray) -> np.ndarray:
        """Add to a flow, towards those totals, in proportion to each usable arc's room. It moves nothing."""
        for _ in range(SPREADING_ROUNDS):
            if (missing := (wanted - self.totals(flow)).clip(0)).sum() < 1e-6:
                break
            in_lane, in_pool = self._left(flow)
            room = np.minimum.reduce([self.limit - flow, in_lane[self._lane], in_pool[self.pool]]).clip(0)
            asked = room * usable
            for left, group in ((missing, self.demand), (in_lane, self._lane), (in_pool, self.pool)):
                asked *= np.minimum(left / np.maximum(np.bincount(group, asked, len(left)), 1e-9), 1)[group]
            flow = flow + asked
        return flow

    def fill(self, flow: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        """Add as much as can be, towards those totals. Others may be moved to make way, but lose nothing."""
        missing = np.minimum(wanted - self.totals(flow), self.totals(self.limit - flow)).clip(0)
        if missing.sum() < 1e-6:
            return flow
        in_lane, in_pool = self._left(flow)
        demands, lanes, pools, [source, sink] = _numbered(len(missing), len(in_lane), len(in_pool), 2)
        edges = [
            (np.full(len(demands), source), demands, missing),
            (demands[self.demand], lanes[self._lane], self.limit - flow),
            (lanes[self._lane], demands[self.demand], flow),
            (lanes, pools[self._pool_of_lane], in_lane),
            (pools[self._pool_of_lane], lanes, self._lane_room - in_lane),
            (pools, np.full(len(pools), sink), in_pool),
        ]
        (tails, heads, rooms), step = map(np.concatenate, zip(*edges, strict=True)), missing.sum() / STEPS
        steps = (rooms / step).clip(0, STEPS).round().astype(np.int32)
        graph = csr_array((steps, (tails, heads)), (sink + 1, sink + 1))
        added = maximum_flow(graph, source, sink).flow[demands[self.demand], lanes[self._lane]]
        return (flow + added * step).clip(0, self.limit)

    def _left(self, flow: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """In each lane, and in each pool."""
        in_lane = self._lane_room - np.bincount(self._lane, flow, len(self._lane_room))
        return in_lane.clip(0), (self.room - np.bincount(self.pool, flow, len(self.room))).clip(0)


def _numbered(*counts: int) -> list[np.ndarray]:
    return np.split(np.arange(sum(counts)), np.cumsum(counts[:-1]))
