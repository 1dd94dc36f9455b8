"""Two rankers that are told the simulation's secrets, to show how much there is to learn."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from waypost.learning.trips.features import Features
from waypost.learning.trips.signals import Context, Ranker, Scores, Signal
from waypost.learning.trips.simulation import ATTENTION_DECAY, OWN_SHARE, TASTE_STRENGTH, Travellers


class Informed(Ranker):
    """It knows what each group likes, and how tastes vary within one. A traveller's own taste it must infer,
    by Bayes' rule, from the lists that they clicked on. In a group of one, it is the perfect ranker.
    """

    def __init__(self, features: Features, travellers: Travellers, *, infers: bool) -> None:
        log_odds, groups = np.log(travellers.interest / (1 - travellers.interest)), travellers.groups
        self.means = {group: log_odds[groups == group].mean(axis=0) for group in set(groups.tolist())}
        alike = features.columns[:, None] == features.columns
        self.covariance = (
            alike[..., [*TASTE_STRENGTH]] @ (OWN_SHARE * np.array([*TASTE_STRENGTH.values()])) ** 2
        )
        self.infers = infers

    def scores(self, context: Context) -> Scores:
        scores = self.means[context.group]
        if self.infers and context.history:
            scores = self._likeliest(scores, context.history)
        return Scores(scores.copy(), scores.copy())

    def learn(self, signal: Signal, history: Sequence[Signal]) -> None:
        """It knows already all that other travellers could teach it."""

    def _likeliest(self, prior: np.ndarray, history: Sequence[Signal]) -> np.ndarray:
        """The posterior's mode, by three steps of Fisher scoring."""
        offers: list[tuple[int, float, bool]] = []
        spent: set[int] = set()
        for shown, signals in groupby(history, lambda signal: signal.shown):
            chosen = {signal.trip for signal in signals}
            offers += [
                (trip, place**-ATTENTION_DECAY, trip in chosen)
                for place, trip in enumerate(shown, 1)
                if trip not in spent
            ]
            spent |= chosen
        trips, attention, clicked = map(np.array, zip(*offers, strict=True))
        covariance, shift = self.covariance[:, trips], np.zeros_like(prior)
        for _ in range(3):
            interest = 1 / (1 + np.exp(-(prior + shift)[trips]))
            odds = attention * interest / (1 - attention * interest)
            slope, information = (1 - interest) * np.where(clicked, 1, -odds), (1 - interest) ** 2 * odds
            system = np.eye(len(trips)) + information[:, None] * covariance[trips]
            shift = covariance @ np.linalg.solve(system, information * shift[trips] + slope)
        return prior + shift
