"""The simple rules that a learned policy must be measured against."""

import numpy as np

from waypost.learning.switching.game import Policy, Situation
from waypost.learning.switching.quotas import Prices


def at_random(seed: int) -> Policy:
    random = np.random.default_rng(seed)
    return lambda situation: random.integers(situation.market.products, size=len(situation.chances))


class Rotation:
    """Each board takes the products in turn, in proportion to any quotas, out of step with the others."""

    def __call__(self, situation: Situation) -> np.ndarray:
        boards, done = len(situation.chances), situation.slices_done
        if situation.plays_left is None:
            return (done + np.arange(boards)) % situation.market.products
        if done == 0:
            self._plan = _even_plan(situation.plays_left, boards)
        return self._plan[done]


def _even_plan(quotas: np.ndarray, boards: int) -> np.ndarray:
    """(slices, boards): one sequence with each product evenly spaced, cut into a run for each board."""
    products = np.repeat(np.arange(len(quotas)), quotas)
    due = np.concatenate([(np.arange(quota) + 0.5) / max(quota, 1) for quota in quotas])
    return products[due.argsort(kind="stable")].reshape(boards, -1).T


def independent_greedy(situation: Situation) -> np.ndarray:
    """Each board shows what it expects to earn most, as if it were alone."""
    return (situation.chances @ situation.market.next_gain(situation.views)).argmax(axis=1)


class CoordinatedGreedy:
    """Fix the best pair of board and product, revalue that product for the other boards, and repeat."""

    def __init__(self) -> None:
        self.prices = Prices()

    def __call__(self, situation: Situation) -> np.ndarray:
        chances, market = situation.chances, situation.market
        gain = market.next_gain(situation.views).T.copy()
        prices = self.prices.quote(situation, lambda: chances @ gain.T)
        left = situation.most_plays()
        worth = np.where(left > 0, chances @ gain.T - prices, -np.inf)
        choices = np.full(len(chances), -1)
        for _ in chances:
            board, product = divmod(int(worth.argmax()), market.products)
            choices[board] = product
            left[product] -= 1
            gain[product] *= 1 - chances[board] * market.match[:, product]
            worth[board] = -np.inf
            is_open = (choices < 0) & (left[product] > 0)
            worth[:, product] = np.where(is_open, chances @ gain[product] - prices[product], -np.inf)
        self.prices.settle(situation, choices)
        return choices
