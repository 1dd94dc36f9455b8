"""The box's precision on a simulated site, where what is shown decides what can be clicked."""

from collections.abc import Callable

import numpy as np

from waypost.learning.trips.baselines import ItemNeighbours, Popularity, RandomRanker
from waypost.learning.trips.default import DefaultRanker
from waypost.learning.trips.features import Features, TripFacts
from waypost.learning.trips.paper import PaperRanker
from waypost.learning.trips.signals import Ranker
from waypost.learning.trips.simulation import browse, draw_travellers

TRIPS, TRAVELLERS, PAGES, SEEDS = 100, 1000, 6000, 3
RANKERS: dict[str, Callable[[Features], Ranker]] = {
    "default": DefaultRanker,
    "paper": PaperRanker,
    "item_knn": lambda features: ItemNeighbours(features.trip_count),
    "popularity": lambda features: Popularity(features.trip_count),
    "random": lambda features: RandomRanker(features.trip_count),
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
    """Clicks over trips shown in the box, and the trips that any box held, in the later half of the pages."""
    figures = {}
    for name, make in RANKERS.items():
        outcomes = []
        for seed in range(SEEDS):
            random = np.random.default_rng(seed)
            features = generate_catalogue(random)
            pages = [*browse(make(features), draw_travellers(features, TRAVELLERS, random), PAGES, random)]
            shown = [trip for page in pages[PAGES // 2 :] for trip in page.lists[1]]
            clicks = sum(len(page.clicked[1]) for page in pages[PAGES // 2 :])
            outcomes.append((clicks / len(shown), len(set(shown))))
        figures[f"precision_{name}"], figures[f"trips_in_use_{name}"] = np.mean(outcomes, axis=0).tolist()
    return {"precision_vs_random": figures["precision_default"] / figures["precision_random"]} | figures
