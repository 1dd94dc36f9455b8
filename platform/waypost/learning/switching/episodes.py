"""Cutting recorded traffic into episodes, and scoring a mobility model on them."""

from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any, Protocol
from zoneinfo import ZoneInfo

import numpy as np

from waypost.learning.switching.game import SLICES_AN_EPISODE, Episode
from waypost.learning.switching.sites import Sites, seen_at
from waypost.learning.switching.traffic import (
    CELL_METRES,
    SLICE_SECONDS,
    TICK_SECONDS,
    Sightings,
    Traffic,
    index_in,
)

EPISODE_HOURS = (7, 10, 13, 16, 19)
EPISODE_SECONDS = SLICES_AN_EPISODE * SLICE_SECONDS
TRAINING_SHARE = 0.7
ON_AIR_LAG_SECONDS = 75
"""A slice is decided a minute ahead, from a feed that is posted every half minute."""
CALIBRATION_EDGES = (0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)


class Mobility(Protocol):
    @property
    def sites(self) -> np.ndarray: ...

    def chances(self, sightings: Sightings, cell_now: np.ndarray) -> np.ndarray:
        """(sightings, sites): that the vehicle passes the site in the coming slice."""


@dataclass(frozen=True)
class Split:
    """Episodes by their Unix start, in order."""

    training: np.ndarray
    test: np.ndarray
    ticks: np.ndarray
    """Every tick of the days that training may see, nights included."""

    @classmethod
    def of(cls, traffic: Traffic, sites: Sites, days: list[date], zone: ZoneInfo) -> "Split":
        """Episodes in which nobody passes the sites are left out."""
        starts = np.array([local_time(day, hour, zone) for day in days for hour in EPISODE_HOURS], int)
        starts = starts[[sites.passes(traffic, slice_starts(start)).nnz > 0 for start in starts]]
        training, test = np.split(starts, [round(TRAINING_SHARE * len(starts))])
        ticks = np.unique([local_time(day, 0, zone) + np.arange(0, 86_400, TICK_SECONDS) for day in days])
        return cls(training, test, ticks[ticks < training.max(initial=0) + EPISODE_SECONDS])


def local_time(day: date, hour: int, zone: ZoneInfo) -> int:
    return int(datetime.combine(day, time(hour), zone).timestamp())


def slice_starts(episode_start: int) -> np.ndarray:
    return episode_start + SLICE_SECONDS * np.arange(SLICES_AN_EPISODE)


def foresee(
    traffic: Traffic, times: np.ndarray, keys: np.ndarray, mobility: Mobility, lags: np.ndarray | int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """An episode's `chances` and `positions` for slices that start at these times, from earlier fixes only.

    Nobody is expected at a site that the model was not trained for.
    """
    sightings, grid = traffic.sightings(times, lags), traffic.grid
    columns = index_in(mobility.sites, keys)
    predicted = np.zeros((len(times), traffic.vehicles, len(mobility.sites) + 1), np.float32)
    predicted[sightings.moment, sightings.vehicle, :-1] = mobility.chances(
        sightings, grid.cells(sightings.point)
    )
    positions = np.zeros((len(times), traffic.vehicles, 2), np.float32)
    in_cells = np.column_stack([sightings.point.real, sightings.point.imag]) / CELL_METRES
    positions[sightings.moment, sightings.vehicle] = (in_cells / (grid.columns, grid.rows)).clip(0, 1)
    return np.ascontiguousarray(predicted.swapaxes(1, 2)).take(columns, axis=1), positions


def build_episodes(
    traffic: Traffic, starts: np.ndarray, sites: Sites, mobility: Mobility, lag: int = 0
) -> list[Episode]:
    """With a board at each of the sites."""
    return [
        Episode(seen_at(sites, traffic, times), *foresee(traffic, times, sites.keys, mobility, lag))
        for times in map(slice_starts, starts)
    ]


def prediction_figures(episodes: list[Episode]) -> dict[str, float]:
    """The Brier score over every slice, board and vehicle, and passes predicted for each real one."""
    return {
        "brier": float(np.mean([np.square(each.chances - each.seen).mean() for each in episodes])),
        "predicted_per_pass": sum(float(each.chances.sum()) for each in episodes)
        / max(sum(int(each.seen.sum()) for each in episodes), 1),
    }


def calibration(episodes: list[Episode]) -> list[dict[str, Any]]:
    """In each band of predicted chance: the mean prediction, and how often the vehicle then passed."""
    totals = np.zeros((3, len(CALIBRATION_EDGES) + 1))
    for episode in episodes:
        chances = episode.chances.ravel()
        band = np.digitize(chances, CALIBRATION_EDGES)
        totals += [np.bincount(band, each, totals.shape[1]) for each in (None, chances, episode.seen.ravel())]
    return [
        {"cases": int(cases), "predicted": predicted / cases, "passed": passed / cases}
        for cases, predicted, passed in totals.T.tolist()
        if cases
    ]
