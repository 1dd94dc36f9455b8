"""The three tables that follow from one visitor's signals, added up in one pass."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from waypost.learning.trips.features import CATEGORY, Features
from waypost.learning.trips.pairs import PairCounts, add_up
from waypost.learning.trips.settings import OWN, Settings
from waypost.learning.trips.signals import Signal

RECENT = 10
NARROWED = 0.7
"""Only a search or a filter fills more of a list than this with one category."""


class Trails:
    """A visitor's own clicks, what others clicked after their last, and what along with their last ten.

    The cells are one flat vector: those three tables' clicks, then their expected clicks.
    """

    def __init__(self, features: Features, settings: Settings) -> None:
        self.features, self.settings = features, settings
        width = len(features.labels)
        self.followers = PairCounts(features.trip_count, width)
        self.companions = PairCounts(features.trip_count, 2 * width)
        columns = features.columns.astype(np.intc)
        self._click_cells = [row.tobytes() for row in columns]
        self._expected_cells = [row.tobytes() for row in columns + 3 * width]
        self._kinds = columns[:, CATEGORY].tolist()
        self._recency = [settings.recency**age for age in reversed(range(RECENT))]
        self._amounts = cache(self._measure_amounts)
        # The priors, then where each table's clicks would be if they fell as everyone's do.
        self._backgrounds = np.zeros((4, 6 * width))
        self._backgrounds[0] = np.tile(settings.prior_clicks[OWN:], 2).repeat(width)
        self._volumes = np.ones(4)

    def expect(self, usual: np.ndarray) -> None:
        """`usual` (columns,) is the share of everyone's clicks that falls on each."""
        trip_count, expected = self.features.trip_count, self._backgrounds.reshape(4, 2, 3, -1)[1:, 1]
        expected[0, 0] = usual
        expected[1, 1, :trip_count] = expected[2, 2, :trip_count] = usual[:trip_count]

    def add(self, signal: Signal, history: Sequence[Signal]) -> None:
        trip = signal.trip
        if recent := [each.trip for each in history[-RECENT:] if each.reward > 0 and each.trip != trip]:
            self.followers.add(recent[-1:], (trip,), signal.reward)
            self.companions.link(trip, recent, signal.reward)

    def cells(self, history: Sequence[Signal]) -> np.ndarray:
        """Clicks and expected clicks, each with its prior."""
        cells, amounts, liked, unlisted = self._own(history)
        lengths, weights, after, along = [6 * len(cells)], [1.0], 0.0, 0.0
        if liked:
            cells.append(self.followers.cells[liked[-1]])
            amounts.append(self.followers.counts[liked[-1]])
            after = self.followers.totals[liked[-1]]
            companions, recency = self.companions, self.settings.recency
            for trip in liked[-RECENT:]:
                cells.append(companions.cells[trip])
                amounts.append(companions.counts[trip])
                along = along * recency + companions.totals[trip]
            weights += 1.0, *self._recency[-len(liked) :]
            lengths += map(len, cells[1 - len(weights) :])
        volumes = self._volumes
        volumes[1], volumes[2], volumes[3] = unlisted, after, along
        total = volumes.dot(self._backgrounds)
        total += add_up(cells, amounts, lengths, weights, len(total))
        return total

    def _own(self, history: Sequence[Signal]) -> tuple[list[Any], list[Any], list[int], float]:
        """The visitor's own cells, in sixes, with their amounts; the trips liked; the clicks without a list.

        Each trip in a list that they clicked on adds to what was expected, so passing it over counts against.
        """
        cells, amounts, liked = [], [], []
        click_cells, expected_cells, amounts_for = self._click_cells, self._expected_cells, self._amounts
        age, unlisted, last_list = len(history), 0.0, None
        for signal in history:
            trip, shown, reward = signal.trip, signal.shown, signal.reward
            age -= 1
            if reward < 0:
                cells.append(expected_cells[trip])
                amounts.append(amounts_for(-reward, 0, 0))
                continue
            liked.append(trip)
            cells.append(click_cells[trip])
            if shown and self._is_narrowed(shown, trip):
                shown = ()
            if not shown:
                unlisted += reward * self.settings.memory**age
            elif shown == last_list:
                shown = ()
            else:
                last_list = shown
            for each in shown:
                cells.append(expected_cells[each])
            amounts.append(amounts_for(reward, len(shown), age))
        return cells, amounts, liked, unlisted

    def _is_narrowed(self, shown: Sequence[int], trip: int) -> bool:
        """Whoever asks for diving trips and opens one has not passed diving over nine times."""
        kinds, kind = self._kinds, self._kinds[trip]
        if kinds[shown[0]] != kind != kinds[shown[-1]]:
            return False
        return [kinds[each] for each in shown].count(kind) > NARROWED * len(shown)

    def _measure_amounts(self, reward: float, list_length: int, age: int) -> bytes:
        """For the six cells of a clicked trip, then for those of each trip in its list."""
        expected = self.settings.click_chance * self.settings.attention(list_length)
        return (
            (np.append(reward, expected) * self.settings.memory**age).astype(np.float32).repeat(6).tobytes()
        )
