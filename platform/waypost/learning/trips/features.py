"""The columns of every Q table: one for each trip, then one for each value of five features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from waypost.learning.globe import unit_vectors

FEATURES = ("duration", "category", "lowest price", "highest price", "destination")
DURATION, CATEGORY, LOWEST_PRICE, HIGHEST_PRICE, DESTINATION = range(1, 6)
"""Places in a row of `Features.columns`, where 0 is the trip itself."""

DURATION_BANDS = {
    "Up to 4 hours": 4,
    "4 hours to a day": 24,
    "2 to 3 days": 72,
    "4 to 7 days": 168,
    "Over a week": np.inf,
}
PRICE_BANDS = 5


class TripFacts(NamedTuple):
    id: int
    category: str = ""
    country: str = ""
    city: str = ""
    hours: float = np.nan
    lowest_price: float = np.nan
    highest_price: float = np.nan
    latitude: float = np.nan
    longitude: float = np.nan


class Features:
    """A catalogue as the learners see it. They name a trip by its place in `trips`.

    `values` (trips, 5) holds each feature's value in words, empty where it is unknown; `columns` (trips, 6)
    the trip's own column and those of its values; `points` (trips, 3) its place on the unit sphere.
    """

    def __init__(self, trips: Sequence[TripFacts]) -> None:
        self.trip_count = len(trips)
        numbers = np.array([trip[4:] for trip in trips], dtype=float).reshape(-1, 5)
        hours, lowest, highest, latitude, longitude = numbers.T
        durations = np.array([*DURATION_BANDS, ""])[np.searchsorted([*DURATION_BANDS.values()], hours)]
        blocks = [
            [str(trip.id) for trip in trips],
            durations.tolist(),
            [trip.category for trip in trips],
            _bands(lowest, PRICE_BANDS),
            _bands(highest, PRICE_BANDS),
            _destinations(trips, latitude, longitude),
        ]
        self.values = list(zip(*blocks[1:], strict=True))
        places: dict[str, int] = {}
        columns = [
            [places.setdefault(f"{name}:{value}", len(places)) for value in block]
            for name, block in zip(("trip", *FEATURES), blocks, strict=True)
        ]
        self.labels = list(places)
        self.columns_by_block = np.array(columns, dtype=np.intp)
        self.columns = np.ascontiguousarray(self.columns_by_block.T)
        self.block_sizes = np.array([len(set(block)) for block in blocks])
        self.block_starts = np.cumsum(self.block_sizes) - self.block_sizes
        self.even_share = self.by_column(np.ones(len(trips))) / max(len(trips), 1)
        points = unit_vectors(numbers[:, 3:])
        # A trip without coordinates lies at the centre, equally far from all.
        self.points = np.where(np.isnan(points).any(axis=1, keepdims=True), 0.0, points)

    def by_column(self, amounts: np.ndarray, trips: Sequence[int] | None = None) -> np.ndarray:
        """Credit each trip's amount to the trip's own column and to those of its five values."""
        columns = self.columns if trips is None else self.columns.take(trips, axis=0)
        return np.bincount(columns.ravel(), amounts.repeat(6), len(self.labels))

    def places_of(self, labels: Sequence[str]) -> np.ndarray:
        """Where an earlier catalogue's columns are now; -1 for those that are gone."""
        places = {label: place for place, label in enumerate(self.labels)}
        return np.array([places.get(label, -1) for label in labels], dtype=np.intp)


def _bands(amounts: np.ndarray, count: int) -> list[str]:
    """Bands that hold about as many trips each, numbered from 1."""
    known = amounts[~np.isnan(amounts)]
    edges = np.quantile(known, np.arange(1, count) / count) if known.size else known
    return np.where(np.isnan(amounts), "", (np.searchsorted(edges, amounts) + 1).astype(str)).tolist()


def _destinations(trips: Sequence[TripFacts], latitude: np.ndarray, longitude: np.ndarray) -> list[str]:
    """The country, as in the paper; within one country the city, and within one city a ninth of the map."""
    for names in ([trip.country for trip in trips], [trip.city for trip in trips]):
        if len(set(names)) > 1:
            return names
    squares = zip(_bands(latitude, 3), _bands(longitude, 3), strict=True)
    return [row and f"area {row}-{column}" for row, column in squares]
