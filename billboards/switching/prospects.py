"""Who is about to pass the screens, and who just did: from live positions, or else from usual traffic."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from billboards.traces.positions import live_traffic
from waypost.learning.switching.episodes import foresee
from waypost.learning.switching.serving import Served
from waypost.learning.switching.sites import Sights
from waypost.learning.switching.traffic import OUTSIDE, Traffic


@dataclass(frozen=True)
class Prospect:
    vehicles: np.ndarray
    chances: np.ndarray
    """(screens, vehicles)"""
    positions: np.ndarray
    feed: Traffic | None

    def views(self, start: datetime, sights: Sights, showing: np.ndarray) -> np.ndarray:
        """(vehicles, ads) in an earlier slice, as far as is known, where `showing` is (screens, ads)."""
        if self.feed is None:
            return self.chances.T @ showing
        return sights.passes(self.feed, np.array([int(start.timestamp())])) @ showing


def look_ahead(model: Served, sights: Sights, start: datetime, now: datetime) -> Prospect:
    traffic, keys, feed_ends = live_traffic(model.grid, now)
    times = np.array([int(start.timestamp())])
    lags = (times - feed_ends[:, None]).clip(min=0)
    if (model.grid.cells(traffic.sightings(times, lags).point) != OUTSIDE).any():
        chances, positions = foresee(traffic, times, model.sites_of(sights), model.mobility(keys), lags)
        return Prospect(keys, chances[0], positions[0], traffic)
    usual = model.trained_on.vehicles
    return Prospect(usual, model.usual_chances(start, sights), np.zeros((len(usual), 2), np.float32), None)
