"""The default policy: one small network, shared by all boards and products, that bids for each pair."""

from collections.abc import Callable

import numpy as np

from waypost.learning.switching.game import SLICES_AN_EPISODE, Situation
from waypost.learning.switching.quotas import Prices

WAVES = 12
"""Boards that decide at once herd on one product, so they take turns, and each wave sees those before it."""
NEAR_SLICES = 3
FEATURES = (
    "gain",
    "near gain",
    "far gain",
    "gain if alone",
    "first-view gain",
    "traffic",
    "time left",
    "share",
)
"""Gains are in units of the board's scale: the mean gain of its products."""

Bidder = Callable[[np.ndarray], np.ndarray]
"""From features (..., FEATURES) to bids (...), in units of the board's scale."""


def network_bidder(weights: dict[str, np.ndarray]) -> Bidder:
    def bid(features: np.ndarray) -> np.ndarray:
        rows = hidden = features.reshape(-1, len(FEATURES))
        for layer in ("first", "second"):
            hidden = np.maximum(hidden @ weights[f"{layer}.weight"].T + weights[f"{layer}.bias"], 0)
        bids = hidden @ weights["last.weight"][0] + rows @ weights["direct.weight"][0]
        return bids.reshape(features.shape[:-1])

    return bid


def greedy_bidder(features: np.ndarray) -> np.ndarray:
    """Coordinated greedy, in waves, which is quick enough for a network of any size."""
    return features[..., FEATURES.index("gain")]


class Outlook:
    """What each product stands to earn on each board in one slice, kept up to date as boards choose."""

    def __init__(self, situation: Situation) -> None:
        market, chances, views = situation.market, situation.chances, situation.views
        self._chances, self._match = chances, market.match.T.copy()
        self._share = _share_of_coming_plays(situation)
        passes_now = chances.sum(axis=0)
        usual_passes = (views.sum(axis=1) + 2 * passes_now) / (situation.slices_done + 2)
        near = passes_now * (0.5 + 0.7 * min(situation.slices_left, NEAR_SLICES))
        far = near + usual_passes * 0.8 * max(situation.slices_left - NEAR_SLICES, 0)
        # A view is worth less if the vehicle is going to see the same ad later anyway.
        gains = [market.next_gain(views + np.outer(later, self._share)).T for later in (0 * near, near, far)]
        self._gains = np.ascontiguousarray(np.stack(gains, axis=1), np.float32)  # (products, 3, vehicles)

        self._fixed = np.empty((len(chances), market.products, len(FEATURES) - 3), np.float32)
        alone = chances @ gains[0].T
        self.scale = alone.mean(axis=1, keepdims=True) + 1e-6
        self._fixed[..., 0] = alone / self.scale
        self._fixed[..., 1] = np.log1p(chances @ (market.profit * market.match) / self.scale)
        self._fixed[..., 2] = np.log1p(chances.sum(axis=1, keepdims=True)) / 3
        self._fixed[..., 3] = situation.slices_left / SLICES_AN_EPISODE
        self._fixed[..., 4] = np.log1p(self._share * market.products)

    def features(self, boards: np.ndarray) -> np.ndarray:
        """(boards, products, FEATURES)"""
        products, kinds, vehicles = self._gains.shape
        gains = self._chances[boards] @ self._gains.reshape(products * kinds, vehicles).T / self.scale[boards]
        return np.concatenate([gains.reshape(-1, products, kinds), self._fixed[boards]], axis=2)

    def commit(self, board: int, product: int) -> None:
        self._gains[product] *= 1 - self._chances[board] * self._match[product]

    def waves(self) -> list[np.ndarray]:
        """Neighbours have like traffic, so dealing the boards out in that order keeps them apart."""
        order = np.argsort(-self.scale[:, 0], kind="stable")
        return [order[wave::WAVES] for wave in range(min(WAVES, len(order)))]


def _share_of_coming_plays(situation: Situation) -> np.ndarray:
    plays = situation.plays_left
    if plays is None:
        so_far = situation.views.sum(axis=0)
        plays = so_far + so_far.mean() + 1
    return (plays / plays.sum()).astype(np.float32)


class Actor:
    def __init__(self, bidder: Bidder) -> None:
        self.bidder, self.prices = bidder, Prices()

    def __call__(self, situation: Situation) -> np.ndarray:
        """Leaves what each board saw in `features` and `scale`, for training."""
        outlook, boards = Outlook(situation), np.arange(len(situation.chances))
        self.features = np.empty((len(boards), situation.market.products, len(FEATURES)), np.float32)
        self.scale, left, choices = outlook.scale, situation.most_plays(), np.empty(len(boards), int)
        prices = self.prices.quote(situation, lambda: self.bidder(outlook.features(boards)) * self.scale)
        for wave in outlook.waves():
            self.features[wave] = outlook.features(wave)
            bids = self.bidder(self.features[wave])
            if situation.handicaps is not None:
                bids = bids - situation.handicaps[wave]
            for board, worth in zip(wave, bids * self.scale[wave] - prices, strict=True):
                choices[board] = product = int(np.where(left > 0, worth, -np.inf).argmax())
                left[product] -= 1
                outlook.commit(board, product)
        self.prices.settle(situation, choices)
        return choices
