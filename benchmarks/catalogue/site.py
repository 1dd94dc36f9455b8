"""A generated catalogue with a log of clicks, and the time of its pages through the real server."""

import io
import statistics
import time
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.scale.jobs import run_now
from benchmarks.timing import timed
from benchmarks.web.rates import VISITORS, serving
from etourism.catalogue.models import Trip
from etourism.ranking.models import Checkpoint
from waypost.files.importing import import_files
from waypost.files.options import Options
from waypost.jobs.queue import enqueue

CATEGORIES = ("Diving", "Trekking", "Sailing", "Cycling", "Wildlife", "Culture", "Beach", "Adventure")
COUNTRIES, CLICKS_A_VISITOR, TURNS = 40, 8, 10


def fill(trip_count: int, click_count: int) -> dict[str, float]:
    random = np.random.default_rng(0)
    trips = _trips(trip_count, random)
    figures = {}
    for kind, table in (("trips", trips), ("clicks", _clicks(trip_count, click_count, random))):
        file, started = io.BytesIO(table.to_csv(index=False).encode()), time.perf_counter()
        import_files(kind, [(f"{kind}.csv", file)], Options())
        figures[f"import_{kind}_seconds"] = time.perf_counter() - started
    figures["replay_seconds"] = timed(partial(run_now, enqueue("fold_clicks"))).wall
    return figures | {"checkpoint_megabytes": Checkpoint.objects.get().file.size / 1e6}


def time_pages() -> dict[str, float]:
    """Medians, personalised and logged, for visitors with as many clicks as those in the log."""
    paths = {
        "home": "/",
        "search": "/?q=divng",
        "filter": "/?category=Sailing&sort=price",
        "trip": Trip.objects.earliest("pk").get_absolute_url(),
    }
    times: dict[str, list[float]] = {name: [] for name in paths}
    with serving() as server:
        cookies = [server.visitor(number, CLICKS_A_VISITOR) for number in range(VISITORS)]
        for cookie in cookies * TURNS:
            for name, path in paths.items():
                started = time.perf_counter()
                server.get(path, cookie)
                times[name].append(time.perf_counter() - started)
    return {f"{name}_ms": statistics.median(seconds) * 1000 for name, seconds in times.items()}


def _trips(count: int, random: np.random.Generator) -> pd.DataFrame:
    """Trips whose codes are equal modulo the number of categories share a category."""
    country = random.integers(COUNTRIES, size=count)
    places = random.uniform((-40, -150), (60, 150), (COUNTRIES, 2))[country] + random.normal(0, 2, (count, 2))
    categories = np.resize(CATEGORIES, count)
    return pd.DataFrame(
        {
            "code": range(count),
            "name": [f"{category} tour {number}" for number, category in enumerate(categories)],
            "category": categories,
            "country": [f"Country {each}" for each in country],
            "duration": [f"{days} days" for days in random.integers(1, 15, count)],
            "price_min": random.lognormal(6, 1, count).round(),
            "latitude": places[:, 0],
            "longitude": places[:, 1],
        }
    )


def _clicks(trip_count: int, count: int, random: np.random.Generator) -> pd.DataFrame:
    """A click every ten seconds. Popularity follows Zipf's law, and half go to the visitor's own category."""
    visitor, appeal = np.arange(count) // CLICKS_A_VISITOR, 1 / np.arange(1, trip_count + 1)
    trip = random.choice(trip_count, count, p=appeal / appeal.sum())
    to_taste = trip - trip % len(CATEGORIES) + visitor % len(CATEGORIES)
    return pd.DataFrame(
        {
            "visitor": visitor,
            "trip": np.where(random.random(count) < 0.5, to_taste, trip),
            "time": int(time.time()) - 10 * np.arange(count, 0, -1),
        }
    )
