"""What a board observes in the paper's form, and its trained actor, in numpy."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from waypost.learning.switching.game import Situation
from waypost.learning.switching.traffic import take_known, take_table

OBSERVED = 2
EAGERNESS = 10
"""How sharply a board is taken to want its best product, if left to itself."""


@dataclass(frozen=True)
class Observer:
    overlap: np.ndarray
    """(boards, boards): the share of the row's viewers who pass the column's board in the same slice."""
    least_scale: np.ndarray
    """A small gain, which keeps a quiet board's figures from growing without bound."""

    def __call__(self, situation: Situation) -> tuple[np.ndarray, np.ndarray]:
        """The observations, as (boards, products, OBSERVED), and each board's unit of gain.

        For each product a board sees its expected gain over the mean, and how much its neighbours want it.
        """
        gains = situation.chances @ situation.market.next_gain(situation.views)
        mean = gains.mean(axis=1, keepdims=True)
        scale = mean + self.least_scale
        leads = (gains - mean) / scale
        wishes = softmax(EAGERNESS * (leads - situation.handicap), axis=1)
        rivalry = self.overlap @ (wishes - 1 / situation.market.products)
        return np.stack([leads, rivalry], axis=2, dtype=np.float32), scale[:, 0]


@dataclass(frozen=True)
class PaperPolicy:
    """All boards choose at once, each by its own actor."""

    observer: Observer
    layers: list[np.ndarray]
    """The weights and the bias of each of three layers, as (boards, inputs or 1, outputs)."""

    def logits(self, observed: np.ndarray) -> np.ndarray:
        """(boards, products)"""
        first, first_bias, second, second_bias, last, last_bias = self.layers
        hidden = np.maximum(np.maximum(observed @ first + first_bias, 0) @ second + second_bias, 0)
        # A board that was added after training has no weights, and goes by its expected gain.
        return np.where(last.any(axis=1), (hidden @ last + last_bias)[..., 0], observed[..., 0])

    def __call__(self, situation: Situation) -> np.ndarray:
        return (self.logits(self.observer(situation)[0]) - situation.handicap).argmax(axis=1)

    def on(self, boards: np.ndarray) -> "PaperPolicy":
        """For these of its boards, in this order. A new one is -1."""
        observer = Observer(take_table(self.observer.overlap, boards, boards), self.observer.least_scale)
        return PaperPolicy(observer, [take_known(layer, boards, axis=0) for layer in self.layers])
