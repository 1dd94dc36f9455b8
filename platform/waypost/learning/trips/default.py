"""The default form: Q = (clicks + m) / (expected clicks + m) in five tables, ranked by the sum of W log Q."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from waypost.learning.trips.features import Features
from waypost.learning.trips.pairs import PairCounts
from waypost.learning.trips.signals import (
    GROUPS,
    HISTORY,
    Context,
    Scores,
    Signal,
    is_weights_turn,
    teaches_others,
)

EVERYONE, GROUP, OWN, AFTER_LAST, WITH_RECENT, LIKE_LAST, NEAR_LAST = range(7)
FIRST_CLICK, SAME_VISIT, LATER_VISIT = range(3)
"""Each moment has weights of its own: the last click says more a minute later than a year later."""

STARTING_WEIGHTS = np.array(
    [
        # trip, duration, category, lowest price, highest price, destination
        [0.9, 0.05, 0.1, 0.05, 0.05, 0.1],  # everyone's clicks
        [0.3, 0.1, 0.3, 0.1, 0.1, 0.2],  # the group's
        [0.0, 0.2, 0.9, 0.2, 0.1, 0.4],  # the visitor's own
        [0.4, 0.0, 0.0, 0.0, 0.0, 0.0],  # what others clicked straight after the last click
        [0.6, 0.0, 0.0, 0.0, 0.0, 0.0],  # what others clicked along with the last ten
        [0.0, 0.05, 0.3, 0.05, 0.0, 0.1],  # sharing a value with the last click
        [0.2, 0.0, 0.0, 0.0, 0.0, 0.0],  # nearness to the last click
    ]
)
RECENT = 10
NEAREST = (0.2 / 6371) ** 2 / 2
"""Places within about 200 m count as one. On the unit sphere, 1 - cosine is half the squared distance."""
NOISE_DRAWS = 8191


@dataclass(frozen=True)
class Settings:
    prior_clicks: tuple[float, ...] = (2, 8, 1, 2, 2)
    """m, for each of the five tables."""
    memory: float = 0.85
    """What a visitor's signal is worth beside their next one."""
    attention_decay: float = 0.7
    """Position k is looked at 1 / k^decay as often as the first."""
    step: float = 0.2
    noise: float = 0.6
    own_share_of_main: float = 0.3
    visit_seconds: float = 8 * 3600


class DefaultRanker:
    """`clicks` and `exposure` are (1 + groups, columns), everyone's first; `weights` is (3, 7, 6)."""

    def __init__(self, features: Features, settings: Settings = Settings()) -> None:
        self.features, self.settings = features, settings
        trip_count = features.trip_count
        self.clicks = np.zeros((1 + len(GROUPS), len(features.labels)))
        self.exposure = np.zeros_like(self.clicks)
        self.followers, self.companions = PairCounts(trip_count), PairCounts(trip_count)
        self.weights = np.stack([STARTING_WEIGHTS] * 3)
        self.squared_gradients = np.ones_like(self.weights)
        self.signal_count, self.total_reward = 0, 0.0

        self._prior = np.array(settings.prior_clicks, dtype=float)[:, None]
        self._fading = settings.memory ** np.arange(HISTORY)[::-1]
        self._attention = np.arange(1.0, trip_count + 1) ** -settings.attention_decay
        self._noise = np.random.default_rng(0).normal(0, settings.noise, NOISE_DRAWS + trip_count)
        self._prior_share = features.even_share * trip_count / 2
        self._blend = np.ones((2, 7))
        self._blend[0, OWN:] = settings.own_share_of_main
        self._spread_weights()

    def scores(self, context: Context) -> Scores:
        moment, table = self.log_q(context)
        table *= self._column_weights[moment]
        both = (self._blend @ table).take(self.features.columns_by_block, axis=1).sum(axis=1)
        # A trip that few have clicked may be better than it looks, so it gets more luck, good and bad.
        start, trip_count = context.seed * 2003 % NOISE_DRAWS, self.features.trip_count
        both += self._noise[start : start + trip_count] / np.sqrt(self.clicks[0, :trip_count] + 1)
        return Scores(both[0], both[1])

    def learn(self, signal: Signal, history: Sequence[Signal]) -> None:
        if not teaches_others(signal, history):
            return
        if is_weights_turn(self.signal_count):
            self._fit_weights(signal, history)
        trip, reward = signal.trip, signal.reward
        if signal.shown:
            attention = self._attention[: len(signal.shown)]
            exposure = self.features.by_column(attention * (reward / attention.sum()), signal.shown)
        else:
            exposure = self.features.even_share * reward
        columns = self.features.columns[trip]
        for row in (0, 1 + signal.group):
            self.clicks[row][columns] += reward
            self.exposure[row] += exposure
        recent = [each.trip for each in history[-RECENT:] if each.reward > 0 and each.trip != trip]
        if recent:
            self.followers.add(recent[-1], trip, reward)
        for earlier in recent:
            self.companions.add(earlier, trip, reward)
            self.companions.add(trip, earlier, reward)
        self.signal_count += 1
        self.total_reward += reward

    def log_q(self, context: Context) -> tuple[int, np.ndarray]:
        """The moment, and log Q (7, columns) for one visitor. Each table starts from what everyone does."""
        features, history = self.features, context.history
        trip_count, width = features.trip_count, len(features.labels)
        table, expected = np.zeros((7, width)), np.zeros((5, width))
        clicks = table[:5]
        clicks[EVERYONE], expected[EVERYONE] = self.clicks[0], self.exposure[0]
        prior = self.settings.prior_clicks[EVERYONE]
        clicks[GROUP] = self.clicks[1 + context.group]
        expected[GROUP] = self.exposure[1 + context.group] * (clicks[0] + prior) / (expected[0] + prior)

        moment = FIRST_CLICK
        if liked := [each for each in history if each.reward > 0]:
            last = liked[-1].trip
            moment = (
                SAME_VISIT if context.time - liked[-1].time < self.settings.visit_seconds else LATER_VISIT
            )
            trips = [each.trip for each in liked]
            fading = self._fading[-len(liked) :]
            rewards = fading * [each.reward for each in liked]
            recent, recency = trips[-RECENT:], fading[-RECENT:]
            clicks[OWN] = features.by_column(rewards, trips)
            clicks[AFTER_LAST] = self.followers.blend([last], fading[-1:], width)
            clicks[WITH_RECENT] = self.companions.blend(recent, recency, width)
            # Had these clicks fallen as everyone's do, this is where they would be.
            totals = clicks[OWN:, :trip_count].sum(axis=1, keepdims=True)
            totals /= self.total_reward + trip_count / 2
            np.multiply(totals, self.clicks[0] + self._prior_share, out=expected[OWN:])
            expected[AFTER_LAST:, trip_count:] = 0
            table[LIKE_LAST][features.columns[last]] = 1
            table[NEAR_LAST, :trip_count] = -0.5 * np.log(
                1 + NEAREST - features.points @ features.points[last]
            )
        if len(liked) < len(history):
            disliked = [each.trip for each in history if each.reward < 0]
            expected[OWN] += features.by_column(np.ones(len(disliked)), disliked)
        clicks += self._prior
        expected += self._prior
        clicks /= expected
        np.log(clicks, out=clicks)
        return moment, table

    def _fit_weights(self, signal: Signal, history: Sequence[Signal]) -> None:
        """One AdaGrad step on the softmax's likelihood of the choice, allowing for position."""
        features = self.features
        moment, table = self.log_q(Context(history, signal.group, signal.time))
        by_column = (table * self._column_weights[moment]).sum(axis=0)
        scores = by_column.take(features.columns_by_block).sum(axis=0)
        chances = np.exp(scores - scores.max())
        if signal.shown:
            attention = np.zeros(features.trip_count)
            attention.put(signal.shown, self._attention[: len(signal.shown)])
            chances *= attention
        # A second click on a trip is no lesson, so a trip that was clicked before cannot be the choice.
        chances.put([each.trip for each in history if each.trip != signal.trip], 0)
        chances /= -chances.sum()
        chances[signal.trip] += 1
        gradient = np.add.reduceat(table * features.by_column(chances), features.block_starts, axis=1)
        self.squared_gradients[moment] += gradient * gradient
        self.weights[moment] += self.settings.step * gradient / np.sqrt(self.squared_gradients[moment])
        self._column_weights[moment] = self.weights[moment].repeat(features.block_sizes, axis=1)

    def _spread_weights(self) -> None:
        self._column_weights = self.weights.repeat(self.features.block_sizes, axis=2)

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
        self._spread_weights()
