"""The simple recommenders that the learner is measured against."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from waypost.learning.trips.pairs import PairCounts
from waypost.learning.trips.signals import HISTORY, Context, Ranker, Scores, Signal


class RandomRanker(Ranker):
    def __init__(self, trip_count: int) -> None:
        self.trip_count, self.random = trip_count, np.random.default_rng(0)

    def scores(self, context: Context) -> Scores:
        return Scores(*self.random.random((2, self.trip_count)))

    def learn(self, signal: Signal, history: Sequence[Signal]) -> None:
        """Chance learns nothing."""


class Untaught(Ranker):
    """A ranker as it is before its first click."""

    def __init__(self, ranker: Ranker) -> None:
        self.ranker = ranker

    def scores(self, context: Context) -> Scores:
        return self.ranker.scores(context._replace(history=[]))

    def learn(self, signal: Signal, history: Sequence[Signal]) -> None:
        """The lesson is withheld."""


class Popularity(Ranker):
    def __init__(self, trip_count: int) -> None:
        self.clicks = np.zeros(trip_count)

    def scores(self, context: Context) -> Scores:
        return Scores(self.clicks.copy(), self.clicks.copy())

    def learn(self, signal: Signal, history: Sequence[Signal]) -> None:
        self.clicks[signal.trip] += 1


class ItemNeighbours(Popularity):
    """Item-kNN on visitors in common: sim(i, j) = common / (clicks_i^(1-a) clicks_j^a), with older clicks
    fading. An `a` of 0.5 is the cosine and 0 the conditional probability. Popularity fills in.
    """

    CHOICES = tuple(product((0.0, 0.25, 0.5), (0.3, 0.6, 0.85, 1.0), (1e-6, 0.3)))
    """(a, memory, popularity's weight)"""

    def __init__(self, trip_count: int) -> None:
        super().__init__(trip_count)
        self.common = PairCounts(trip_count)
        self.choice = self.CHOICES[0]

    def scores(self, context: Context) -> Scores:
        asymmetry, memory, popularity_weight = self.choice
        scores = popularity_weight * self.clicks / (self.clicks.max() + 1)
        if trips := [each.trip for each in context.history[-HISTORY:]]:
            weights = memory ** np.arange(len(trips))[::-1] * (self.clicks[trips] + 1) ** (asymmetry - 1)
            scores += self.common.blend(trips, weights.tolist()) / (self.clicks + 1) ** asymmetry
        return Scores(scores, scores)

    def learn(self, signal: Signal, history: Sequence[Signal]) -> None:
        super().learn(signal, history)
        self.common.link(signal.trip, [earlier.trip for earlier in history], 1)
