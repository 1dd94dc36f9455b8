"""Vehicles that drive along the demo's streets between places, and stop most at those that they like."""

from datetime import date
from functools import cache, lru_cache
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import dijkstra

from waypost.demo import city
from waypost.demo.context import TIMEZONE, Demo
from waypost.learning.globe import kilometres
from waypost.learning.switching.episodes import local_time

INTERESTS = (
    "food", "nightlife", "coffee", "fitness", "health", "shopping",
    "home", "finance", "cars", "culture", "technology", "travel",
)  # fmt: skip
VEHICLES, PLACES = 180, 72
NODE_KILOMETRES, JUNCTION_KILOMETRES = 0.15, 0.2
ALL_NIGHT_SHARE = 0.4
DAY_SECONDS = 86_400
_EVERY_DAY = Demo(date.min)  # for what must not change with the date


@cache
def _nodes() -> np.ndarray:
    """Points along every street, as (nodes, latitude and longitude)."""
    points = []
    for corners in city.streets().values():
        for one, other in pairwise(corners):
            points.append(np.linspace(one, other, 2 + int(kilometres(one, other) / NODE_KILOMETRES)))
    return np.unique(np.concatenate(points), axis=0)


@cache
def _roads() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each place's node; and from each place, the kilometres to each node and the node before it."""
    nodes = _nodes()
    apart = kilometres(nodes[:, None], nodes)
    graph = np.where(apart < JUNCTION_KILOMETRES, apart, 0)
    from_downtown = dijkstra(graph, indices=kilometres(nodes, city.DOWNTOWN).argmin())
    bustle = np.exp(-from_downtown / 2.5)
    places = _EVERY_DAY.random("places").choice(len(nodes), PLACES, replace=False, p=bustle / bustle.sum())
    distances, previous = dijkstra(graph, indices=places, return_predecessors=True)
    return places, distances, previous


def places() -> list[tuple[str, float, float]]:
    points = _nodes()[_roads()[0]].round(6).tolist()
    return [
        (INTERESTS[number % len(INTERESTS)].capitalize(), latitude, longitude)
        for number, (latitude, longitude) in enumerate(points)
    ]


@cache
def _route(origin: int, destination: int) -> np.ndarray:
    """(points, kilometres so far and latitude and longitude), from one place to another."""
    place_nodes, distances, previous = _roads()
    path = [place_nodes[destination]]
    while path[-1] != place_nodes[origin]:
        path.append(previous[origin, path[-1]])
    return np.column_stack([distances[origin, path], _nodes()[path]])[::-1]


@lru_cache(maxsize=2)
def fixes_on(day: date) -> pd.DataFrame:
    """A local day's fixes, one a minute from each vehicle on the road: the same whenever it is asked for."""
    habits, random = _EVERY_DAY.random("vehicles"), _EVERY_DAY.random(f"journeys of {day}")
    place_nodes, distances, _ = _roads()
    nearness = np.exp(-distances[:, place_nodes] / 3) * (1 - np.eye(PLACES))
    vehicles = []
    for number in range(VEHICLES):
        likes = np.isin(np.arange(PLACES) % len(INTERESTS), habits.choice(len(INTERESTS), 3, replace=False))
        all_night, usual_hour = habits.random() < ALL_NIGHT_SHARE, habits.uniform(5, 13)
        start = 0 if all_night else 3600 * (usual_hour + random.uniform(-1, 1))
        end = DAY_SECONDS if all_night else start + 10 * 3600
        waypoints = _shift(random, nearness * (1 + 12 * likes), likes, start, end)
        times = np.arange(int(start) + number % 60, end, 60)
        points = [np.interp(times, waypoints[:, 0], waypoints[:, axis]) for axis in (1, 2)]
        vehicles.append(np.column_stack([np.full(len(times), number), times, *points]))
    number, seconds, latitude, longitude = np.concatenate(vehicles).T
    noise = random.normal(0, 0.0001, (2, len(number)))
    return pd.DataFrame(
        {
            "vehicle": pd.Categorical.from_codes(
                number.astype(int), [f"demo-{each}" for each in range(VEHICLES)]
            ),
            "time": pd.to_datetime(
                local_time(day, 0, ZoneInfo(TIMEZONE)) + seconds.astype(int), unit="s", utc=True
            ),
            "latitude": latitude + noise[0],
            "longitude": longitude + noise[1],
        }
    )


def _shift(
    random: np.random.Generator, appeal: np.ndarray, likes: np.ndarray, clock: float, end: float
) -> np.ndarray:
    """(waypoints, seconds and latitude and longitude)"""
    place, legs, cumulative = int(random.integers(PLACES)), [], appeal.cumsum(axis=1)
    while clock < end:
        destination = int(np.searchsorted(cumulative[place], random.random() * cumulative[place, -1]))
        leg = _route(place, destination).copy()
        is_rush_hour = clock // 3600 in (7, 8, 16, 17)
        leg[:, 0] = clock + leg[:, 0] * random.uniform(110, 170) * (1.4 if is_rush_hour else 1)
        legs.append(leg)
        # It stays where it likes, and elsewhere only drops someone off.
        place, clock = destination, leg[-1, 0] + random.uniform(1, 2) * (400 if likes[destination] else 60)
    return np.concatenate(legs)
