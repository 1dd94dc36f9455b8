"""The default form: Q = (clicks + m) / (expected clicks + m) in five tables, ranked by the sum of W log Q."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from waypost.learning.trips.crowd import Crowd, is_crowds_turn
from waypost.learning.trips.features import CATEGORY, Features
from waypost.learning.trips.settings import (
    FIRST_CLICK,
    LATER_VISIT,
    LEAST_WEIGHTS,
    LIKE_LAST,
    LUCK,
    MOMENTS,
    OWN,
    SAME_VISIT,
    SHIPPED,
    STARTING_WEIGHTS,
    Settings,
)
from waypost.learning.trips.signals import Context, Ranker, Scores, Signal, is_weights_turn, teaches_others
from waypost.learning.trips.trails import Trails
from waypost.learning.trips.variety import Variety

NEAREST = (0.2 / 6371) ** 2 / 2
"""Places within about 200 m count as one. On the unit sphere, 1 - cosine is half the squared distance."""
NOISE_DRAWS = 8191
HABIT, LATELY = 3, 5
"""So many trips of one kind, among so many of the latest, make a habit."""
SUM_OF_SIX = np.ones(6)


class DefaultRanker(Ranker):
    """`weights` is (moments, tables, blocks of columns): (3, 7, 6).

    One thread at a time may use it, even to score.
    """

    def __init__(self, features: Features, settings: Settings = SHIPPED) -> None:
        self.features, self.settings = features, settings
        self.crowd = Crowd(features, *settings.prior_clicks[:OWN])
        self.trails = Trails(features, settings)
        self.variety = Variety(features)
        self.weights = STARTING_WEIGHTS.copy()
        self.squared_gradients = np.ones_like(self.weights)
        self.signal_count, self.total_reward = 0, 0.0

        width = len(features.labels)
        # Numpy's calls are most of the time, so one table is filled in place, through views made here.
        self._table = np.zeros((1 + LUCK, width))
        self._crowd_rows, self._closeness_rows = self._table[:OWN], self._table[LIKE_LAST:LUCK]
        self._trail_cells, self._luck = self._table[OWN:LIKE_LAST].ravel(), self._table[LUCK]
        self._closeness = lru_cache(maxsize=128)(self._measure_closeness)
        self._shares = cache(self._measure_shares)
        self._noise = np.random.default_rng(0).normal(size=NOISE_DRAWS + width)
        self._doubt = np.ones(width)
        self._kinds = features.columns[:, CATEGORY].tolist()
        # (moments, main and box, blocks, rows of the table)
        self._mixes = np.zeros((3, 2, 6, 1 + LUCK))
        self._mixes[:, :, 0, LUCK], self._mixes[:, 0, 1:, LUCK] = settings.noise, settings.curiosity
        self._flat_mixes = list(self._mixes.reshape(3, 12, -1))
        mixed_cells = features.columns_by_block + width * np.arange(6)[:, None]
        self._mixed_cells = np.hstack([mixed_cells, mixed_cells + 6 * width])
        self._blocks = np.eye(6).repeat(features.block_sizes, axis=0)
        self._settle()
        for moment in MOMENTS:
            self._mix(moment)

    def scores(self, context: Context) -> Scores:
        moment, table = self.log_q(context)
        # What few have clicked may be better than it looks, so it gets more luck, good and bad.
        start = context.seed * 2003 % NOISE_DRAWS
        np.multiply(self._noise[start : start + len(self._luck)], self._doubt, self._luck)
        # A kind that the visitor keeps opening needs no more finding, and bad luck must not hide it.
        kinds = [self._kinds[each.trip] for each in context.history[-LATELY:] if each.reward > 0]
        for kind in kinds:
            if kinds.count(kind) >= HABIT:
                self._luck[kind] = self.settings.habit_luck
        both = self._weigh(moment, table)
        cells: Any = both.data  # a memoryview, which is quicker than numpy for a few cells
        for signal in context.history:
            cells[signal.trip] -= self.settings.opened_penalty
        trip_count = self.features.trip_count
        return Scores(both[:trip_count], both[trip_count:])

    def pick(self, scores: np.ndarray, count: int, context: Context) -> list[int]:
        has_taste = any(signal.reward > 0 for signal in context.history)
        return self.variety.pick(scores, count, round(count * self.settings.kind_shares[has_taste]))

    def learn(self, signal: Signal, history: Sequence[Signal]) -> None:
        if not teaches_others(signal, history):
            return
        is_turn = is_crowds_turn(self.signal_count)
        if is_turn if signal.shown else is_weights_turn(self.signal_count):
            self._fit_weights(signal, history)
        self.crowd.add(signal, self._attention(signal, history) if signal.shown else ())
        self.trails.add(signal, history)
        self.signal_count += 1
        self.total_reward += signal.reward
        if is_turn:
            self._settle()

    def log_q(self, context: Context) -> tuple[int, np.ndarray]:
        """The moment, and log Q (tables, columns) for one visitor. The next call overwrites it."""
        self._crowd_rows[:] = self.crowd.log_q(context.group)
        cells, trail = self.trails.cells(context.history), self._trail_cells
        np.log(cells[: len(trail)] / cells[len(trail) :], trail)
        for last in reversed(context.history):
            if last.reward > 0:
                self._closeness_rows[:] = self._closeness(last.trip)
                is_same_visit = context.time - last.time < self.settings.visit_seconds
                return SAME_VISIT if is_same_visit else LATER_VISIT, self._table
        self._closeness_rows.fill(0)
        return FIRST_CLICK, self._table

    def _weigh(self, moment: int, table: np.ndarray) -> np.ndarray:
        """Each trip's score for the main list, then each one's for the box."""
        return SUM_OF_SIX.dot(self._flat_mixes[moment].dot(table).take(self._mixed_cells))

    def _measure_closeness(self, trip: int) -> np.ndarray:
        """The rows LIKE_LAST and NEAR_LAST."""
        features = self.features
        rows = np.zeros((2, len(features.labels)))
        rows[0, features.columns[trip]] = 1
        rows[1, : features.trip_count] = -0.5 * np.log(1 + NEAREST - features.points @ features.points[trip])
        return rows

    def _attention(self, signal: Signal, history: Sequence[Signal]) -> list[float]:
        """How a click would fall down its list, if position were all that counted.

        A second click on a trip is no lesson, so a trip that was clicked before has no share to miss.
        """
        shown = signal.shown
        shares = self._shares(len(shown))
        if spent := [each.trip for each in history if each.trip in shown and each.trip != signal.trip]:
            shares = shares.copy()
            for trip in spent:
                shares[shown.index(trip)] = 0
            total = sum(shares)
            return [share / total for share in shares]
        return shares

    def _measure_shares(self, list_length: int) -> list[float]:
        attention = self.settings.attention(list_length)
        return (attention / attention.sum()).tolist()

    def _fit_weights(self, signal: Signal, history: Sequence[Signal]) -> None:
        """One AdaGrad step on the softmax's likelihood of the choice, allowing for position."""
        features = self.features
        # Earlier clicks on the same list were unknown when it was ranked.
        before = [each for each in history if each.shown != signal.shown] if signal.shown else history
        moment, table = self.log_q(Context(before, signal.group, signal.time))
        table[LUCK] = 0
        scores = self._weigh(moment, table)[features.trip_count :]
        chances = np.exp(scores - scores[signal.trip])
        if signal.shown:
            chances *= np.bincount(signal.shown, self._attention(signal, history), features.trip_count)
        else:
            chances.put([each.trip for each in history if each.trip != signal.trip], 0)
        chances /= -chances.sum()
        chances[signal.trip] += 1
        gradient = (table[:LUCK] * features.by_column(chances)).dot(self._blocks)
        weights, squares = self.weights[moment], self.squared_gradients[moment]
        squares += gradient * gradient
        step = self.settings.served_step if signal.shown else self.settings.step
        weights += step * gradient / np.sqrt(squares)
        if signal.shown:
            np.maximum(self.weights[SAME_VISIT], LEAST_WEIGHTS, out=self.weights[SAME_VISIT])
            self._mix(SAME_VISIT)
        self._mix(moment)

    def _mix(self, moment: int) -> None:
        """Both lists start from the group's order and follow the visitor. Only their luck differs."""
        self._mixes[moment, :, :, :LUCK] = self.weights[moment].T

    def _settle(self, counts: np.ndarray | None = None) -> None:
        self.crowd.settle(counts)
        self._doubt[: self.features.trip_count] = self.crowd.doubt
        self.trails.expect(self.crowd.usual)

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            "clicks": self.crowd.clicks,
            "exposure": self.crowd.exposure,
            "settled": self.crowd.settled,
            "followers": self.trails.followers.to_array(),
            "companions": self.trails.companions.to_array(),
            "weights": self.weights,
            "squared_gradients": self.squared_gradients,
            "totals": np.array([self.signal_count, self.total_reward]),
        }

    def restore(self, arrays: dict[str, np.ndarray], places: np.ndarray) -> None:
        kept = np.flatnonzero((places >= 0) & (places < self.features.trip_count))
        self.crowd.clicks[:, places[kept]] = arrays["clicks"][:, kept]
        self.crowd.exposure[:, places[kept]] = arrays["exposure"][:, kept]
        settled = np.zeros_like(self.crowd.settled)
        settled[..., places[kept]] = arrays["settled"][..., kept]
        self._settle(settled)
        self.trails.followers.restore(arrays["followers"], places)
        self.trails.companions.restore(arrays["companions"], places)
        self.weights, self.squared_gradients = arrays["weights"].copy(), arrays["squared_gradients"].copy()
        self.signal_count, self.total_reward = int(arrays["totals"][0]), float(arrays["totals"][1])
        for moment in MOMENTS:
            self._mix(moment)
