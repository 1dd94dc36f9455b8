"""Simulated travellers with tastes, who look at the top of a list more than its end."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from waypost.learning.trips.baselines import Popularity
from waypost.learning.trips.features import CATEGORY, DESTINATION, DURATION, LOWEST_PRICE, Features
from waypost.learning.trips.signals import AGE_BANDS, BOX, GENDERS, HISTORY, PAGE, Context, Ranker, Signal

ATTENTION_DECAY = 0.7
TASTE_STRENGTH = {CATEGORY: 1.1, DESTINATION: 0.6, LOWEST_PRICE: 0.4, DURATION: 0.4}
"""The spread, in log odds, of how much travellers like each value of a feature."""
OWN_SHARE = 0.85
"""How much of that spread lies between travellers of one age and gender."""
DAY = 86_400


@dataclass(frozen=True)
class Travellers:
    groups: np.ndarray
    """(travellers,)"""
    interest: np.ndarray
    """(travellers, trips): the chance of a click on a trip that is looked at."""


class PageView(NamedTuple):
    traveller: int
    time: float
    lists: tuple[list[int], list[int]]
    """The main list and the box."""
    clicked: tuple[list[int], list[int]]


def draw_travellers(
    features: Features,
    count: int,
    random: np.random.Generator,
    keenness: float = 1,
    oldest_band: int = len(AGE_BANDS) - 1,
) -> Travellers:
    """A taste is partly the traveller's own and partly their age's and gender's. Some trips please all."""
    ages, genders = random.integers(1, oldest_band + 1, count), random.integers(1, 3, count)
    log_odds = np.tile(random.normal(-1.5, 0.4, features.trip_count), (count, 1))
    for block, strength in TASTE_STRENGTH.items():
        size = features.block_sizes[block]
        tastes = (
            OWN_SHARE * random.normal(size=(count, size))
            + 0.45 * random.normal(size=(len(AGE_BANDS), size))[ages]
            + 0.25 * random.normal(size=(len(GENDERS), size))[genders]
        )
        log_odds += keenness * strength * tastes[:, features.columns[:, block] - features.block_starts[block]]
    return Travellers(ages * len(GENDERS) + genders, 1 / (1 + np.exp(-log_odds)))


def browse(
    ranker: Ranker,
    travellers: Travellers,
    page_count: int,
    random: np.random.Generator,
    days: float = 60,
    controls: Container[int] = (),
) -> Iterator[PageView]:
    """Serve pages, evenly through so many days, to travellers drawn at random."""
    arrivals = random.integers(len(travellers.groups), size=page_count).tolist()
    times = [page / page_count * days * DAY for page in range(page_count)]
    return serve(ranker, travellers, zip(arrivals, times, strict=True), random, controls)


def serve(
    ranker: Ranker,
    travellers: Travellers,
    arrivals: Iterable[tuple[int, float]],
    random: np.random.Generator,
    controls: Container[int] = (),
) -> Iterator[PageView]:
    """Serve a page at each (traveller, time), and let the ranker learn from the clicks.

    The travellers in `controls` see plain popularity.
    """
    popularity = Popularity(travellers.interest.shape[1])
    histories: dict[int, list[Signal]] = defaultdict(list)
    attention = np.arange(1, PAGE + 1) ** -ATTENTION_DECAY
    for page, (traveller, time) in enumerate(arrivals):
        history, group = histories[traveller], int(travellers.groups[traveller])
        context = Context(history[-HISTORY:], group, time, page)
        serving = popularity if traveller in controls else ranker
        scores = serving.scores(context)
        scores.box.put([each.trip for each in history], -np.inf)
        lists = serving.pick(scores.main, PAGE, context), serving.pick(scores.box, BOX, context)
        clicked: tuple[list[int], list[int]] = [], []
        # The box stands above the main list, so a trip that is in both is met there first.
        for shown, chosen in zip(lists[::-1], clicked[::-1], strict=True):
            chances = attention[: len(shown)] * travellers.interest[traveller, shown]
            for position in np.flatnonzero(random.random(len(shown)) < chances):
                if all(each.trip != shown[position] for each in history):
                    signal = Signal(shown[position], time, group, shown)
                    ranker.learn(signal, history[-HISTORY:])
                    popularity.learn(signal, history)
                    history.append(signal)
                    chosen.append(signal.trip)
        yield PageView(traveller, time, lists, clicked)
