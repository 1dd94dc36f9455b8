"""The method as published: a Q for each value of five features, by visitor and by group."""

from collections.abc import Sequence

import numpy as np

from waypost.learning.trips.features import Features
from waypost.learning.trips.signals import (
    GROUPS,
    Context,
    Ranker,
    Scores,
    Signal,
    is_weights_turn,
    teaches_others,
)

PUBLISHED_WEIGHTS = (0.14, 0.17, 0.23, 0.19, 0.27)
"""Qt, Qc, Qmp, Qxp and Qd, in the order of `FEATURES`."""
WEIGHT_STEP = 0.02


class PaperRanker(Ranker):
    """`group_q` is (groups, columns). The trips' own columns stay 0: the paper has no Q for a trip."""

    def __init__(self, features: Features, alpha: float = 0.2, gamma: float = 0.8) -> None:
        self.features, self.alpha, self.gamma = features, alpha, gamma
        self.group_q = np.zeros((len(GROUPS), len(features.labels)))
        self.weights = np.array(PUBLISHED_WEIGHTS)
        self.signal_count = 0
        self._values = features.columns[:, 1:] - features.trip_count
        self._starts = features.block_starts[1:] - features.trip_count

    def scores(self, context: Context) -> Scores:
        main = self._qr(self.group_q[context.group, self.features.trip_count :])
        if not context.history:
            return Scores(main, np.random.default_rng(context.seed).random(len(main)))
        return Scores(main, self._qr(self.visitor_q(context.history)))

    def learn(self, signal: Signal, history: Sequence[Signal]) -> None:
        if not teaches_others(signal, history):
            return
        if history and is_weights_turn(self.signal_count):
            self._fit_weights(signal, self.visitor_q(history))
        self._update(self.group_q[signal.group, self.features.trip_count :], signal)
        self.signal_count += 1

    def visitor_q(self, history: Sequence[Signal]) -> np.ndarray:
        """One visitor's Q for each value, replayed from their signals."""
        q = np.zeros(len(self.features.labels) - self.features.trip_count)
        for signal in history:
            self._update(q, signal)
        return q

    def _update(self, q: np.ndarray, signal: Signal) -> None:
        """Equation 1. The reward is 1 if clicked, -1/n if shown and not clicked, and 1/p if not shown."""
        trip_count = self.features.trip_count
        rewards = np.full(len(q), (1 if signal.shown else -1) / trip_count)
        if signal.shown:
            rewards[self._values.take(signal.shown, axis=0)] = -1 / len(signal.shown)
        rewards[self._values[signal.trip]] = signal.reward
        highest = np.maximum.reduceat(q, self._starts).repeat(self.features.block_sizes[1:])
        q += self.alpha * (rewards + self.gamma * highest - q)

    def _qr(self, q: np.ndarray) -> np.ndarray:
        return q[self._values] @ self.weights

    def _fit_weights(self, signal: Signal, q: np.ndarray) -> None:
        """A feature gains weight when its Q favoured the clicked trip over those shown. They sum to 1."""
        shown = self._values.take(signal.shown, axis=0) if signal.shown else self._values
        self.weights *= np.exp(WEIGHT_STEP * (q[self._values[signal.trip]] - q[shown].mean(axis=0)))
        self.weights /= self.weights.sum()

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            "paper_group_q": self.group_q,
            "paper_weights": self.weights,
            "paper_signal_count": np.array([self.signal_count]),
        }

    def restore(self, arrays: dict[str, np.ndarray], places: np.ndarray) -> None:
        kept = places >= 0
        self.group_q[:, places[kept]] = arrays["paper_group_q"][:, kept]
        self.weights, self.signal_count = arrays["paper_weights"].copy(), int(arrays["paper_signal_count"][0])
