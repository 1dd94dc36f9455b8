"""Two years of following the advice each quarter, beside two years of keeping the rate card."""

from collections.abc import Callable

import numpy as np

from benchmarks.advice.market import WEEKS, Shape, Trading, World, day_of, month_of
from waypost.learning.yields.advice import Advice, advise
from waypost.learning.yields.books import MONTHS_AHEAD

MOVED_IN = 3 * 52
QUARTER = 13

ERRORS: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "wrong": lambda random, count: random.normal(0, 0.35, count),
    "right": lambda random, count: np.zeros(count),
    "a_little_wrong": lambda random, count: random.normal(0, 0.15, count),
    "all_too_high": lambda random, count: np.full(count, 0.3),
    "all_too_low": lambda random, count: np.full(count, -0.3),
}
"""The log of each face's rate over its right one."""


def right_card(shape: Shape, seed: int) -> tuple[float, float, float]:
    """The best of `World.card`'s three settings: the top of a quadratic through the revenue of many cards."""
    world, best = World(shape, seed), np.array([0, 0.2, 0.2])
    corners = np.array(np.meshgrid(*[[-1, 0, 1]] * 3)).reshape(3, -1).T
    corners = corners[np.abs(corners).sum(axis=1) != 2]
    for reach in ([0.2, 0.3, 0.3], [0.1, 0.25, 0.3]):
        earned = [
            Trading(world, world.card(*best + reach * corner)).until(WEEKS).earned[52:WEEKS].sum()
            for corner in corners
        ]
        terms = np.column_stack([corners, corners**2, np.ones(len(corners))])
        weights = np.linalg.lstsq(terms, np.log(earned))[0]
        best = best + reach * np.clip(-weights[:3] / (2 * np.minimum(weights[3:6], -1e-9)), -1.5, 1.5)
    return best[0], best[1], best[2]


def earned(trading: Trading) -> float:
    return float(trading.until(WEEKS).earned[MOVED_IN:WEEKS].sum())


def follow(world: World, card: np.ndarray) -> tuple[float, list[Advice]]:
    """Staff apply every suggestion, trials too. All earlier history was imported, and had no rate change."""
    trading, given = Trading(world, card), []
    for week in range(MOVED_IN, WEEKS - 1, QUARTER):
        trading.until(week)
        coming = slice(month_of(day_of(week)) + 1, month_of(day_of(week)) + 1 + MONTHS_AHEAD)
        advice = advise(trading.history(MOVED_IN), (trading.rates != card)[:, coming])
        assert advice
        for face, column in zip(*np.nonzero(advice.move), strict=True):
            runs_on = advice.runs_on(face, column)
            trading.set_rate(face, advice.months[column], advice.rate[face, column], runs_on=runs_on)
        given.append(advice)
    return earned(trading), given


def knowing_all(world: World, card: np.ndarray, right: np.ndarray) -> float:
    """With the right card from the first day: what there was to gain."""
    trading = Trading(world, card).until(MOVED_IN)
    trading.rates = right
    return earned(trading)
