"""What everyone, and each age-and-gender group, has clicked and was expected to click."""

from collections.abc import Sequence

import numpy as np

from waypost.learning.trips.features import Features
from waypost.learning.trips.signals import GROUPS, Signal

LONGEST_TURN = 256


def is_crowds_turn(count: int) -> bool:
    """Whether to settle the counts now. Those in use lag the log by at most 2% of it, and 256 signals."""
    return count % min(1 << (count // 100).bit_length(), LONGEST_TURN) == 0


class Crowd:
    """`clicks` and `exposure` are (1 + groups, trips), everyone's first, and always up to date.

    Q is read from `settled` (2, 1 + groups, trips), a copy of both that is renewed now and then,
    so that its logs are worked out once for many pages.
    """

    def __init__(self, features: Features, everyones_prior: float, groups_prior: float) -> None:
        self.features, self._everyones_prior, self._groups_prior = features, everyones_prior, groups_prior
        self._counts = np.zeros((2, 1 + len(GROUPS), features.trip_count))
        self.clicks = self._counts[0]
        self._unlisted = [0.0] * (1 + len(GROUPS))
        # A memoryview adds to a few cells in a fraction of the time that numpy takes.
        self._rows = [(clicks.data, exposure.data) for clicks, exposure in zip(*self._counts, strict=True)]
        self.settle()

    @property
    def exposure(self) -> np.ndarray:
        """A click without a list falls evenly on every trip. That is put off until it is read."""
        if self._unlisted[0]:
            self._counts[1] += np.array(self._unlisted)[:, None] / self.features.trip_count
            self._unlisted = [0.0] * len(self._unlisted)
        return self._counts[1]

    def add(self, signal: Signal, shares: Sequence[float]) -> None:
        """`shares` is how its reward was expected to fall on the trips shown."""
        trip, _, group, shown, reward, _ = signal
        all_clicks, all_exposure = self._rows[0]
        clicks, exposure = self._rows[1 + group]
        all_clicks[trip] += reward
        clicks[trip] += reward
        if not shown:
            self._unlisted[0] += reward
            self._unlisted[1 + group] += reward
        for place, each in enumerate(shown):
            expected = reward * shares[place]
            all_exposure[each] += expected
            exposure[each] += expected

    def settle(self, counts: np.ndarray | None = None) -> None:
        self.settled = np.array((self.clicks, self.exposure)) if counts is None else counts
        clicks, expected = self._by_column(0)
        self._everyones_q = (clicks + self._everyones_prior) / (expected + self._everyones_prior)
        self._log_q: dict[int, np.ndarray] = {}
        smoothed = clicks + self.features.even_share * (self.features.trip_count / 2)
        self.usual = smoothed / smoothed[: self.features.trip_count].sum()
        """(columns,): the share of all clicks that falls on each."""
        self.doubt = (self.settled[0, 0] + 1) ** -0.5
        """(trips,): how far each one's log Q may be from the truth."""

    def log_q(self, group: int) -> np.ndarray:
        """(2, columns): everyone's, and the group's over and above that."""
        if group not in self._log_q:
            clicks, expected = self._by_column(1 + group)
            q = (clicks + self._groups_prior) / (expected * self._everyones_q + self._groups_prior)
            self._log_q[group] = np.log((self._everyones_q, q))
        return self._log_q[group]

    def _by_column(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        return self.features.by_column(self.settled[0, row]), self.features.by_column(self.settled[1, row])
