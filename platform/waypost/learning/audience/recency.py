"""Following recent counts: each face's level, and how much of its last few days to expect again.

A wet week says much about tomorrow and little about next month. So the weights depend on the *lead*, the
time from a face's last count to the hour that is forecast.
"""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
from scipy.ndimage import convolve1d

from waypost.learning.audience.context import HOLIDAY
from waypost.learning.audience.profiles import KINDS_OF_DAY, Counts

WINDOW_DAYS = 112
LEAD_DAYS = np.array([1, 3, 7, 14, 28])
"""Where each band of leads ends. After the last, only the level counts."""
LEVEL_HALF_LIFE, HALF_LIVES, MEDIAN_DAYS = 28, (0.7, 3, 10), 7
OWN_DAY_SHARE = 0.3
"""Of a change of level; the rest is that hour's change on all working days, or on all days off."""
IS_DAY_OFF = np.array([0, 0, 0, 0, 0, 1, 1, 1])
ALIKE = (IS_DAY_OFF[:, None] == IS_DAY_OFF).astype(np.float32)
DEEPEST_DIP, HIGHEST_CROWD = 1 / 1.15, 1.3
"""How much of one odd day counts. A dip is mostly rain or a fault, and returns less often than a crowd."""
STEADYING_SHARE = 0.05
HOLIDAY_WAKE = np.exp2(-np.abs(np.arange(-14, 15)) / 4)
"""Days near a holiday say less about ordinary ones, and those between two holidays hardly anything."""

USUAL_WEIGHTS = np.array(
    [
        [0.29, 0.25, 0.05, 0.14, 0.00, 0.08, 0.13],
        [0.16, 0.14, 0.07, 0.17, 0.02, 0.11, 0.13],
        [0.09, 0.10, 0.07, 0.15, 0.02, 0.09, 0.11],
        [0.09, 0.08, 0.06, 0.12, 0.02, 0.08, 0.08],
        [0.10, 0.07, 0.05, 0.10, 0.00, 0.04, 0.06],
    ]
)
"""(leads, signals), as fitted on Melbourne in 2013. An installation's own start from these."""
ORIGINS_APART, FEWEST_DAYS, MOST_FACES = 6, 28, 60
PENALTY, PENALTY_A_CASE, WORST_MISS = 1e-3, 0.1, 1.5


@dataclass(frozen=True)
class Days:
    """Each face's local days, up to that of its last count."""

    people: np.ndarray
    """(faces, days, 24)"""
    effects: np.ndarray
    """The same shape: what the context multiplied the usual day by. Zero where nothing was counted."""
    kinds: np.ndarray
    """(faces, days)"""
    is_special: np.ndarray
    """(faces, days): a holiday, its eve or a bridge day."""

    @classmethod
    def of(cls, history: pd.DataFrame, effects: np.ndarray, length: int = WINDOW_DAYS) -> "Days":
        """The faces are in the order of their ids."""
        faces, face = np.unique(history["face"], return_inverse=True)
        day = history["clock"].to_numpy() // 24 - last_hours(history)[face] // 24 + length - 1
        kept, shape = day >= 0, (len(faces), length, 24)
        face, day, rows = face[kept], day[kept], history[kept]
        cell = np.ravel_multi_index((face, day, rows["hour"]), shape)
        people, effects, hours = (
            np.bincount(cell, values, np.prod(shape)).reshape(shape).astype(np.float32)
            for values in (rows["count"], effects[kept], None)
        )
        kinds, is_special = np.zeros(shape[:2], int), np.zeros(shape[:2], bool)
        kinds[face, day], is_special[face, day] = rows["day_kind"], rows["holiday"] != ""
        return cls(people / hours.clip(1), effects / hours.clip(1), kinds, is_special)

    def __getitem__(self, days: slice) -> "Days":
        return Days(*(getattr(self, field.name)[:, days] for field in fields(self)))

    def expected(self, table: np.ndarray) -> np.ndarray:
        """From (faces, kinds of day, 24) to (faces, days, 24)."""
        return table[np.arange(len(table))[:, None], self.kinds] * self.effects

    def sums(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The other way, with a weight for each day, or for each face's day."""
        is_kind = self.kinds[:, None] == np.arange(KINDS_OF_DAY)[:, None]
        return (is_kind * weights[..., None, :]).astype(np.float32) @ values

    def trust(self) -> np.ndarray:
        """(faces, days)"""
        wake = convolve1d((self.kinds == HOLIDAY) * 1.0, HOLIDAY_WAKE, axis=1, mode="constant")
        return np.where(self.is_special, 0.5, 1) * np.exp(-wake)


def last_hours(history: pd.DataFrame) -> np.ndarray:
    return history.groupby("face")["clock"].max().to_numpy()


def read_signals(days: Days, usual: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The usual days at today's level, and log ratios of recent counts to that, as a further axis.

    For each half-life there is a ratio for the whole day and one for the hour. The last is the hour's median.
    """
    steadying = STEADYING_SHARE * usual.mean(axis=(1, 2), keepdims=True) + 1
    age, trust = np.arange(days.kinds.shape[1])[::-1], days.trust()

    def ratio(sums: np.ndarray) -> np.ndarray:
        return (sums[0] + steadying) / (sums[1] + steadying)

    def without_outliers(expected: np.ndarray) -> np.ndarray:
        """A crowd or a fault that lasted a day is cut back. A change that has held all week is not."""
        daily = ratio(np.array([days.people, expected]).sum(axis=3, keepdims=True)) ** trust[..., None]
        held = np.median(daily[:, -MEDIAN_DAYS:], axis=1, keepdims=True)
        least, most = np.minimum(held, DEEPEST_DIP), np.maximum(held, HIGHEST_CROWD)
        return days.people.clip(expected * least - steadying, expected * most + steadying)

    level = usual
    for _ in range(2):  # the second pass follows what the first took for outliers
        expected, weights = days.expected(level), trust * np.exp2(-age / LEVEL_HALF_LIFE)
        sums = days.sums(np.array([without_outliers(expected), expected]), weights)
        level = level * (OWN_DAY_SHARE * ratio(sums) + (1 - OWN_DAY_SHARE) * ratio(ALIKE @ sums))

    expected, signals = days.expected(level), []
    both = np.array([expected + trust[..., None] * (without_outliers(expected) - expected), expected])
    for half_life in HALF_LIVES:
        sums = days.sums(both, np.exp2(-age / half_life))
        signals += [ratio(sums.sum(axis=(2, 3), keepdims=True)), ratio(ALIKE @ sums)]
    last_week = np.array([days.people, expected])[:, :, -MEDIAN_DAYS:]
    signals.append(np.median(ratio(last_week) ** trust[:, -MEDIAN_DAYS:, None], axis=1, keepdims=True))
    return level, np.log(np.stack(np.broadcast_arrays(*signals), axis=3))


@dataclass(frozen=True)
class Recent:
    """What each face's counts say of the time after them."""

    last_hours: np.ndarray
    """(faces,): the clock at its last count."""
    days: np.ndarray
    """(faces, bands of lead and then the level, kinds of day, 24)"""

    @classmethod
    def of(
        cls, history: pd.DataFrame, effects: np.ndarray, usual: np.ndarray, weights: np.ndarray
    ) -> "Recent":
        level, signals = read_signals(Days.of(history, effects), usual)
        lifts = np.exp(np.einsum("fkhs,ls->flkh", signals, np.pad(weights, [(0, 1), (0, 0)])))
        return cls(last_hours(history), (level[:, None] * lifts).astype(np.float32))

    @classmethod
    def steady(cls, days: np.ndarray) -> "Recent":
        """The same (faces, kinds of day, 24) at every lead."""
        return cls(np.zeros(len(days), np.int64), days[:, None].repeat(len(LEAD_DAYS) + 1, axis=1))

    def at(self, rows: np.ndarray, hours: pd.DataFrame) -> np.ndarray:
        """For those faces and hours, which broadcast. Hours that have been counted get the level."""
        lead = hours["clock"].to_numpy() - self.last_hours[rows]
        band = (np.append(0, 24 * LEAD_DAYS).searchsorted(lead) - 1) % self.days.shape[1]
        return self.days[rows, band, hours["day_kind"].to_numpy(), hours["hour"].to_numpy()]


def fit_weights(history: pd.DataFrame, effects: np.ndarray) -> np.ndarray:
    """Those that would have forecast best from past origins, by ridge regression, as (leads, signals)."""
    faces = np.unique(history["face"])
    sampled = history["face"].isin(faces[:: 1 + len(faces) // MOST_FACES]).to_numpy()
    history, effects = history[sampled], effects[sampled]
    _, counts = Counts.of(history)
    length = int(counts.days_old.max()) + 1
    days, bands = Days.of(history, effects, length), LEAD_DAYS.searchsorted(1 + np.arange(LEAD_DAYS[-1]))
    leads, width = USUAL_WEIGHTS.shape
    squares, products, totals = np.zeros((leads, width, width)), np.zeros((leads, width)), np.zeros(leads)
    cases = 0
    for origin in range(length - 1, FEWEST_DAYS, -ORIGINS_APART):
        past, ahead = days[max(origin - WINDOW_DAYS, 0) : origin], days[origin : origin + len(bands)]
        level, signals = read_signals(past, counts.before(length - origin).usual_days())
        was_counted = past.effects.sum(axis=2) > 0
        is_case = was_counted[:, -1] & (was_counted.sum(axis=1) >= FEWEST_DAYS / 2)
        expected = ahead.expected(level) * is_case[:, None, None]
        misses = (ahead.people / (expected + 1e-9)).clip(1 / WORST_MISS, WORST_MISS) - 1
        rows, cases = signals.reshape(-1, width), cases + int(is_case.sum())
        for band in range(leads):
            in_band = bands[: expected.shape[1]] == band
            weights, weighted_misses = ahead.sums(np.array([expected, expected * misses]), in_band)
            squares[band] += (rows.T * weights.ravel()) @ rows
            products[band] += weighted_misses.ravel() @ rows
            totals[band] += weights.sum()
    penalty = (PENALTY + PENALTY_A_CASE / max(cases, 1)) * (totals[:, None] + 1)
    squares += penalty[..., None] * np.eye(width)
    return np.linalg.solve(squares, (products + penalty * USUAL_WEIGHTS)[..., None])[..., 0]
