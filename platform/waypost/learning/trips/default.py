"""The default form: Q = (clicks + m) / (expected clicks + m) in five tables, ranked by the sum of W log Q."""

from collections.abc import Sequence
from functools import lru_cache
from operator import mul

import numpy as np

from waypost.learning.trips.features import Features
from waypost.learning.trips.pairs import PairCounts
from waypost.learning.trips.settings import (
    AFTER_LAST,
    EVERYONE,
    FIRST_CLICK,
    GROUP,
    LATER_VISIT,
    LEAST_WEIGHTS,
    OWN,
    SAME_VISIT,
    SHIPPED,
    STARTING_WEIGHTS,
    WITH_RECENT,
    Settings,
)
from waypost.learning.trips.signals import (
    GROUPS,
    HISTORY,
    Context,
    Scores,
    Signal,
    is_weights_turn,
    teaches_others,
)

RECENT = 10
NEAREST = (0.2 / 6371) ** 2 / 2
"""Places within about 200 m count as one. On the unit sphere, 1 - cosine is half the squared distance."""
NOISE_DRAWS = 8191
SUM_OF_SIX = np.ones(6)


class DefaultRanker:
    """`clicks` and `exposure` are (1 + groups, columns), everyone's first; `weights` is (3, 7, 6).

    One thread at a time may use it, even to score.
    """

    def __init__(self, features: Features, settings: Settings = SHIPPED) -> None:
        self.features, self.settings = features, settings
        trip_count = features.trip_count
        self.clicks = np.zeros((1 + len(GROUPS), len(features.labels)))
        self.exposure = np.zeros_like(self.clicks)
        self.followers, self.companions = PairCounts(trip_count), PairCounts(trip_count)
        self.weights = np.stack([STARTING_WEIGHTS] * 3)
        self.squared_gradients = np.ones_like(self.weights)
        self.signal_count, self.total_reward = 0, 0.0

        self._priors = np.stack([np.outer(settings.prior_clicks, np.ones(len(features.labels)))] * 2)
        # Numpy's calls are most of the time, so `log_q` works in rows that were sliced once, here.
        self._cells = self._priors.copy()
        self._click_rows, self._expected_rows = map(list, self._cells)
        self._no_closeness = np.zeros((2, len(features.labels)))
        self._memory = [settings.memory**age for age in reversed(range(HISTORY))]
        self._recency = [settings.recency**age for age in reversed(range(RECENT))]
        self._closeness = lru_cache(maxsize=128)(self._measure_closeness)
        self._noise = np.random.default_rng(0).normal(0, settings.noise, NOISE_DRAWS + trip_count)
        self._prior_share = features.even_share * trip_count / 2
        self._both_columns = np.hstack(
            [features.columns_by_block, features.columns_by_block + len(features.labels)]
        )
        self._blend = np.ones((2, 7))
        self._blend[0, OWN:] = settings.own_share_of_main
        self._blocks = np.eye(6).repeat(features.block_sizes, axis=1)
        self._column_weights: list[np.ndarray]
        self._derive()

    def scores(self, context: Context) -> Scores:
        moment, table = self.log_q(context)
        trip_count = self.features.trip_count
        table *= self._column_weights[moment]
        both = SUM_OF_SIX.dot(self._blend.dot(table).take(self._both_columns))
        main, box = both[:trip_count], both[trip_count:]
        # A trip that few have clicked may be better than it looks, so it gets more luck, good and bad.
        start = context.seed * 2003 % NOISE_DRAWS
        luck = self._noise[start : start + trip_count] * self._doubt
        return Scores(main + luck, box + luck)

    def learn(self, signal: Signal, history: Sequence[Signal]) -> None:
        if not teaches_others(signal, history):
            return
        if is_weights_turn(self.signal_count):
            self._fit_weights(signal, history)
        trip, reward = signal.trip, signal.reward
        if signal.shown:
            exposure = self.features.by_column(self._attention(signal, history) * reward, signal.shown)
        else:
            exposure = self.features.even_share * reward
        columns = self.features.columns[trip]
        for row in (0, 1 + signal.group):
            clicks, exposed = self.clicks[row], self.exposure[row]
            clicks[columns] += reward
            exposed += exposure
        recent = [each.trip for each in history[-RECENT:] if each.reward > 0 and each.trip != trip]
        if recent:
            self.followers.add(recent[-1], trip, reward)
        for earlier in recent:
            self.companions.add(earlier, trip, reward)
            self.companions.add(trip, earlier, reward)
        self._doubt[trip] = (self.clicks.item(0, trip) + 1) ** -0.5
        self.signal_count += 1
        self.total_reward += reward

    def log_q(self, context: Context) -> tuple[int, np.ndarray]:
        """The moment, and log Q (7, columns) for one visitor. Each table starts from what everyone does."""
        self._cells[:] = self._priors
        clicks, expected, group = self._click_rows, self._expected_rows, 1 + context.group
        clicks[EVERYONE] += self.clicks[0]
        expected[EVERYONE] += self.exposure[0]
        clicks[GROUP] += self.clicks[group]
        expected[GROUP] += self.exposure[group] * clicks[EVERYONE] / expected[EVERYONE]

        moment, closeness, history = FIRST_CLICK, self._no_closeness, context.history
        if liked := [each for each in history if each.reward > 0]:
            is_same_visit = context.time - liked[-1].time < self.settings.visit_seconds
            moment, closeness = SAME_VISIT if is_same_visit else LATER_VISIT, self._closeness(liked[-1].trip)
            self._add_likes(liked, clicks, expected)
        if len(liked) < len(history):
            disliked = [each.trip for each in history if each.reward < 0]
            expected[OWN] += self.features.by_column(np.ones(len(disliked)), disliked)
        return moment, np.concatenate((np.log(self._cells[0] / self._cells[1]), closeness))

    def _add_likes(self, liked: list[Signal], clicks: list[np.ndarray], expected: list[np.ndarray]) -> None:
        trip_count, width = self.features.trip_count, len(clicks[0])
        trips = [each.trip for each in liked]
        rewards = list(map(mul, [each.reward for each in liked], self._memory[-len(liked) :]))
        last, recent, recency = trips[-1], trips[-RECENT:], self._recency[-len(trips) :]
        clicks[OWN] += self.features.by_column(np.array(rewards), trips)
        clicks[AFTER_LAST] += self.followers.row(last, width)
        clicks[WITH_RECENT] += self.companions.blend(recent, recency, width)
        # Had these clicks fallen as everyone's do, this is where they would be.
        usual, all_clicks = self.clicks[0] + self._prior_share, self.total_reward + trip_count / 2
        expected[OWN] += usual * (sum(rewards) / all_clicks)
        usual[trip_count:] = 0
        expected[AFTER_LAST] += usual * (self.followers.totals[last] / all_clicks)
        expected[WITH_RECENT] += usual * (self.companions.total(recent, recency) / all_clicks)

    def _measure_closeness(self, trip: int) -> np.ndarray:
        """The rows LIKE_LAST and NEAR_LAST."""
        features = self.features
        rows = np.zeros((2, len(features.labels)))
        rows[0, features.columns[trip]] = 1
        rows[1, : features.trip_count] = -0.5 * np.log(1 + NEAREST - features.points @ features.points[trip])
        return rows

    def _attention(self, signal: Signal, history: Sequence[Signal]) -> np.ndarray:
        """How a click would fall down its list, if position were all that counted.

        A second click on a trip is no lesson, so a trip that was clicked before has no share to miss.
        """
        spent = {each.trip for each in history} - {signal.trip}
        decay = -self.settings.attention_decay
        looks = [0 if trip in spent else place**decay for place, trip in enumerate(signal.shown, 1)]
        return np.array(looks) / sum(looks)

    def _fit_weights(self, signal: Signal, history: Sequence[Signal]) -> None:
        """One AdaGrad step on the softmax's likelihood of the choice, allowing for position."""
        features = self.features
        moment, table = self.log_q(Context(history, signal.group, signal.time))
        by_column = self._blend[1].dot(table * self._column_weights[moment])
        scores = SUM_OF_SIX.dot(by_column.take(features.columns_by_block))
        chances = np.exp(scores - scores.max())
        if signal.shown:
            attention = np.bincount(signal.shown, self._attention(signal, history), features.trip_count)
            attention.put(_passed_already(signal, history), 0)
            chances *= attention
        else:
            chances.put([each.trip for each in history if each.trip != signal.trip], 0)
        chances /= -chances.sum()
        chances[signal.trip] += 1
        gradient = (table * features.by_column(chances)).dot(self._blocks.T)
        weights, squares = self.weights[moment], self.squared_gradients[moment]
        squares += gradient * gradient
        weights += self.settings.step * gradient / np.sqrt(squares)
        if signal.shown and moment == SAME_VISIT:
            np.maximum(weights, LEAST_WEIGHTS, out=weights)
        self._column_weights[moment] = weights.dot(self._blocks)

    def _derive(self) -> None:
        self._column_weights = [weights.dot(self._blocks) for weights in self.weights]
        self._doubt = (self.clicks[0, : self.features.trip_count] + 1) ** -0.5

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            "clicks": self.clicks,
            "exposure": self.exposure,
            "followers": self.followers.to_array(),
            "companions": self.companions.to_array(),
            "weights": self.weights,
            "squared_gradients": self.squared_gradients,
            "totals": np.array([self.signal_count, self.total_reward]),
        }

    def restore(self, arrays: dict[str, np.ndarray], places: np.ndarray) -> None:
        kept, trip_count = places >= 0, self.features.trip_count
        self.clicks[:, places[kept]] = arrays["clicks"][:, kept]
        self.exposure[:, places[kept]] = arrays["exposure"][:, kept]
        self.followers = PairCounts.from_array(arrays["followers"], places, trip_count)
        self.companions = PairCounts.from_array(arrays["companions"], places, trip_count)
        self.weights, self.squared_gradients = arrays["weights"].copy(), arrays["squared_gradients"].copy()
        self.signal_count, self.total_reward = int(arrays["totals"][0]), float(arrays["totals"][1])
        self._derive()


def _passed_already(signal: Signal, history: Sequence[Signal]) -> Sequence[int]:
    """Whoever clicks on down one list is choosing only among the trips below their last click."""
    if history and history[-1].shown == signal.shown:
        passed = signal.shown[: signal.shown.index(history[-1].trip)]
        return () if signal.trip in passed else passed
    return ()
