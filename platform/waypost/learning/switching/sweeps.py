"""How profit varies with the numbers of boards, products and vehicles."""

from collections.abc import Callable
from math import ceil
from typing import NamedTuple

import numpy as np

from waypost.learning.results import Progress, no_progress
from waypost.learning.switching.game import Episode, Market

SHARES = (0.25, 0.5, 1)

Sweeps = dict[str, list[dict[str, float]]]
"""By what was varied: rows of its `count` and each policy's profit."""


class Size(NamedTuple):
    boards: int
    products: int
    vehicles: int


class Part(NamedTuple):
    """Indices into the whole."""

    boards: np.ndarray
    products: np.ndarray
    vehicles: np.ndarray

    def episodes(self, whole: list[Episode]) -> list[Episode]:
        return [episode.only(self.boards, self.vehicles) for episode in whole]

    def market(self, whole: Market) -> Market:
        return Market(whole.match[np.ix_(self.vehicles, self.products)], whole.profit[self.products])


def sweep(
    whole: Size, largest: Size, measure: Callable[[Part], dict[str, float]], progress: Progress = no_progress
) -> Sweeps:
    """Shrink one number at a time. Parts are random, and each lies within the next larger one."""
    orders = list(map(np.random.default_rng(0).permutation, whole))
    series = {
        name: {count: largest._replace(**{name: count}) for count in (ceil(most * share) for share in SHARES)}
        for name, most in largest._asdict().items()
    }
    sizes, earned = {size for by_count in series.values() for size in by_count.values()}, {}
    for done, size in enumerate(sizes):
        progress(done / len(sizes), "Varying the numbers of screens, ads and vehicles")
        earned[size] = measure(Part._make(order[:count] for order, count in zip(orders, size, strict=True)))
    return {
        name: [{"count": count} | earned[size] for count, size in by_count.items()]
        for name, by_count in series.items()
    }
