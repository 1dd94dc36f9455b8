"""Everything that the site has learned, and how it is stored."""

from collections.abc import Iterable, Sequence

import numpy as np

from waypost.learning.trips.default import DefaultRanker
from waypost.learning.trips.features import Features
from waypost.learning.trips.paper import PaperRanker
from waypost.learning.trips.settings import GROUP, LIKE_LAST, NEAR_LAST, WITH_RECENT
from waypost.learning.trips.signals import Context, Lesson, Scores, Signal, best

LIKENESS_OF_VALUES = np.array([0, 0.4, 2.0, 0.3, 0.2, 0.8])


class TripModel:
    """The default form's counts are kept under any variant: popularity and similar trips come from them."""

    def __init__(self, features: Features, variant: str) -> None:
        self.features, self.variant = features, variant
        self.default = DefaultRanker(features)
        self.paper = PaperRanker(features) if variant == "paper" else None
        self._forms: list[DefaultRanker | PaperRanker] = (
            [self.default, self.paper] if self.paper else [self.default]
        )

    @property
    def popularity(self) -> np.ndarray:
        return self.default.crowd.clicks[0]

    @property
    def appeal(self) -> np.ndarray:
        """Everyone's Q for each trip: its clicks over those to be expected from its places in lists."""
        prior = self.default.settings.prior_clicks[0]
        return (self.popularity + prior) / (self.default.crowd.exposure[0] + prior)

    def scores(self, context: Context) -> Scores:
        return self.popular() if self.variant == "popularity" else self._forms[-1].scores(context)

    def pick(self, scores: np.ndarray, count: int, context: Context) -> list[int]:
        """The paper's form takes the best as they come. Otherwise the list is varied."""
        return best(scores, count).tolist() if self.paper else self.default.pick(scores, count, context)

    def popular(self) -> Scores:
        return Scores(self.popularity.copy(), self.popularity.copy())

    def group_q(self, group: int, columns: np.ndarray) -> np.ndarray:
        if self.paper:
            return self.paper.group_q[group, columns]
        return np.exp(self.default.crowd.log_q(group)[GROUP, columns])

    def likeness(self, trip: int) -> np.ndarray:
        """How like each trip is to this one: in its features, its place, and who looks at it."""
        _, table = self.default.log_q(Context([Signal(trip, 0)], 0, 0))
        shared_values = table[LIKE_LAST][self.features.columns] @ LIKENESS_OF_VALUES
        return shared_values + 0.5 * (table[WITH_RECENT] + table[NEAR_LAST])[: self.features.trip_count]

    def learn(self, lessons: Iterable[Lesson]) -> None:
        for signal, history in lessons:
            for form in self._forms:
                form.learn(signal, history)

    def arrays(self) -> dict[str, np.ndarray]:
        return {name: array for form in self._forms for name, array in form.arrays().items()}

    def restore(self, arrays: dict[str, np.ndarray], labels: Sequence[str]) -> None:
        """Take up a stored state. Trips and values that are new since then start from nothing."""
        places = self.features.places_of(labels)
        for form in self._forms:
            form.restore(arrays, places)
