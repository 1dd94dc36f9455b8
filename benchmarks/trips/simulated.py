"""The box's precision on a simulated site, where what is shown decides what can be clicked."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.trips.ceilings import Informed
from waypost.learning.results import paired_margin
from waypost.learning.trips.baselines import ItemNeighbours, Popularity, RandomRanker
from waypost.learning.trips.default import DefaultRanker
from waypost.learning.trips.features import Features, TripFacts
from waypost.learning.trips.paper import PaperRanker
from waypost.learning.trips.signals import Ranker
from waypost.learning.trips.simulation import DAY, PageView, Travellers, browse, draw_travellers, serve

TRIPS, TRAVELLERS, PAGES = 100, 1000, 6000
SEEDS = range(1000, 1012)
"""Each makes another site. No setting was chosen on these."""
MAIN, BOX = range(2)
STUDENTS, PAGES_A_VISIT, STUDENT_SEEDS = 115, 3, 20
"""The paper's experiment. It gives no pages a visit; three make about as many clicks as Table 2 has."""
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
    by_seed = {name: _sites(name, keenness=1) for name in RANKERS}
    sites = {name: figures.mean() for name, figures in by_seed.items()}
    # The ratio depends on how much tastes differ, which nobody has measured here, so it is given twice.
    keen, keen_random = (_sites(name, keenness=2)["precision"].mean() for name in ("default", "random"))
    default, random = sites["default"], sites["random"]
    students = {name: _students(name) for name in ("default", "paper", "random")}
    return {
        **{f"{figure}_{name}": value for name, site in sites.items() for figure, value in site.items()},
        "precision_vs_random": default["precision"] / random["precision"],
        "precision_vs_random_margin": paired_margin(
            by_seed["default"]["precision"] / by_seed["random"]["precision"], 0
        ),
        "precision_vs_random_with_first_visits": (
            default["precision_with_first_visits"] / random["precision_with_first_visits"]
        ),
        "precision_vs_random_with_tastes_doubled": keen / keen_random,
        "precision_vs_item_knn": default["precision"] / sites["item_knn"]["precision"],
        **{f"precision_of_students_{name}": value for name, value in students.items()},
        "precision_vs_random_of_students": students["default"] / students["random"],
    }


def _sites(name: str, keenness: float) -> pd.DataFrame:
    """A row for each seed, with figures for the later half of its pages."""
    outcomes = []
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        features = generate_catalogue(random)
        travellers = draw_travellers(features, TRAVELLERS, random, keenness)
        if name == "perfect":
            travellers = replace(travellers, groups=np.arange(TRAVELLERS))
        pages = list(browse(RANKERS[name](features, travellers), travellers, PAGES, random))
        later = pages[PAGES // 2 :]
        outcomes.append(
            {
                "precision": _precision(_after_learning(pages, later), BOX),
                "precision_with_first_visits": _precision(later, BOX),
                "main_list_precision": _precision(later, MAIN),
                "trips_in_use": len({trip for page in later for trip in page.lists[BOX]}),
            }
        )
    return pd.DataFrame(outcomes)


def _students(name: str) -> float:
    """The box's precision at the paper's size: 115 people of one age, on a new site, who come twice."""
    outcomes = []
    for seed in range(STUDENT_SEEDS):
        random = np.random.default_rng(seed)
        features = generate_catalogue(random)
        students = draw_travellers(features, STUDENTS, random, oldest_band=1)
        arrivals = [
            (each, day * DAY) for day in (0, 1) for each in range(STUDENTS) for _ in range(PAGES_A_VISIT)
        ]
        pages = list(serve(RANKERS[name](features, students), students, arrivals, random))
        outcomes.append(_precision(_after_learning(pages, pages), BOX))
    return float(np.mean(outcomes))


def _after_learning(pages: Sequence[PageView], among: Sequence[PageView]) -> list[PageView]:
    """As the paper has it: those served a day or more after the traveller's first."""
    first = {page.traveller: page.time for page in reversed(pages)}
    return [page for page in among if page.time >= first[page.traveller] + DAY]


def _precision(pages: Sequence[PageView], placement: int) -> float:
    """Trips clicked over trips recommended."""
    return sum(len(page.clicked[placement]) for page in pages) / sum(
        len(page.lists[placement]) for page in pages
    )
