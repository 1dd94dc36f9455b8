"""The box's precision on a simulated site, where what is shown decides what can be clicked."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from benchmarks.trips.ceilings import Informed
from waypost.learning.trips.baselines import ItemNeighbours, Popularity, RandomRanker
from waypost.learning.trips.default import DefaultRanker
from waypost.learning.trips.features import Features, TripFacts
from waypost.learning.trips.paper import PaperRanker
from waypost.learning.trips.signals import Ranker
from waypost.learning.trips.simulation import Travellers, browse, draw_travellers

TRIPS, TRAVELLERS, PAGES, SEEDS = 100, 1000, 6000, 3
RANKERS: dict[str, Callable[[Features, Travellers], Ranker]] = {
    "default": lambda features, _: DefaultRanker(features),
    "paper": lambda features, _: PaperRanker(features),
    "item_knn": lambda features, _: ItemNeighbours(features.trip_count),
    "popularity": lambda features, _: Popularity(features.trip_count),
    "random": lambda features, _: RandomRanker(features.trip_count),
    "informed": lambda features, travellers: Informed(features, travellers, infers=True),
    "perfect": lambda features, travellers: Informed(features, travellers, infers=False),
}


def generate_catalogue(random: np.random.Generator, count: int = TRIPS) -> Features:
    centres = random.uniform((-40, -150), (60, 150), (10, 2))
    trips = []
    for number, country in enumerate(random.integers(10, size=count)):
        hours, price = random.choice([3, 8, 72, 120, 240]), random.lognormal(5, 1)
        place = centres[country] + random.normal(0, 2, 2)
        names = f"category {random.integers(10)}", f"country {country}", ""
        trips.append(TripFacts(number, *names, hours, price, price * random.uniform(1, 1.6), *place))
    return Features(trips)


def precision() -> dict[str, float]:
    figures = {}
    for name in RANKERS:
        figures[f"precision_{name}"], figures[f"trips_in_use_{name}"] = _simulate(name, keenness=1)
    # The ratio depends on how much tastes differ, which nobody has measured here, so it is given twice.
    keen, keen_random = (_simulate(name, keenness=2)[0] for name in ("default", "random"))
    return figures | {
        "precision_vs_random": figures["precision_default"] / figures["precision_random"],
        "precision_vs_random_with_tastes_doubled": keen / keen_random,
    }


def _simulate(name: str, keenness: float) -> list[float]:
    """Clicks over trips shown in the box, and how many trips it held, in the later half of the pages."""
    outcomes = []
    for seed in range(SEEDS):
        random = np.random.default_rng(seed)
        features = generate_catalogue(random)
        travellers = draw_travellers(features, TRAVELLERS, random, keenness)
        if name == "perfect":
            travellers = replace(travellers, groups=np.arange(TRAVELLERS))
        pages = list(browse(RANKERS[name](features, travellers), travellers, PAGES, random))[PAGES // 2 :]
        shown = [trip for page in pages for trip in page.lists[1]]
        outcomes.append((sum(len(page.clicked[1]) for page in pages) / len(shown), len(set(shown))))
    return np.mean(outcomes, axis=0).tolist()
