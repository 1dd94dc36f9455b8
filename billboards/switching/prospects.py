"""Who is about to pass the screens, and who just did: from live positions, or else from usual traffic."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from billboards.traces.positions import live_traffic
from waypost.learning.switching.episodes import foresee
from waypost.learning.switching.serving import Served
from waypost.learning.switching.traffic import OUTSIDE, Traffic, visits


@dataclass(frozen=True)
class Prospect:
    vehicles: np.ndarray
    chances: np.ndarray
    """(screens, vehicles)"""
    positions: np.ndarray
    feed: Traffic | None

    def views(self, start: datetime, cells: np.ndarray, showing: np.ndarray) -> np.ndarray:
        """(vehicles, ads) in an earlier slice, as far as is known, where `showing` is (screens, ads)."""
        if self.feed is None:
            return self.chances.T @ showing
        distinct, cell_of = np.unique(cells, return_inverse=True)
        by_cell = np.zeros((len(distinct), showing.shape[1]), np.float32)
        np.add.at(by_cell, cell_of, showing)
        return visits(self.feed.paths(np.array([int(start.timestamp())]))[0], distinct) @ by_cell


def look_ahead(model: Served, cells: np.ndarray, start: datetime, now: datetime) -> Prospect:
    traffic, keys, feed_ends = live_traffic(model.grid, now)
    times = np.array([int(start.timestamp())])
    lags = (times - feed_ends[:, None]).clip(min=0)
    if (model.grid.cells(traffic.sightings(times, lags).point) != OUTSIDE).any():
        chances, positions = foresee(traffic, times, cells, model.mobility(keys), lags)
        return Prospect(keys, chances[0], positions[0], traffic)
    usual = model.trained_on.vehicles
    return Prospect(usual, model.usual_chances(start, cells), np.zeros((len(usual), 2), np.float32), None)
