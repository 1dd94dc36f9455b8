"""The weeks before Christmas, when shopping streets fill and commuters' routes do not.

A face in its first year has never seen them, so it starts from what its daily rhythm says of it.
"""

import numpy as np
import pandas as pd

from waypost.learning.audience.profiles import Counts

RISING_DAYS, PEAK_DAYS_BEFORE = 42, 2
COMPARED_DAYS = 112
"""The season is measured against the autumn before it, so that a slow drift is not taken for it."""
SHOPPING_HOURS = slice(11, 17)
COMMUTERS_SHARE, LIFT_A_SHARE = 1 / 3, 1.5
"""A face is expected to gain this many times the share of its people that those hours have above that."""
EXPECTATION_DOUBT = 0.1
STEADYING_DAYS = 0.2
LOWEST_LIFT, HIGHEST_LIFT = -0.5, 2


def season(table: pd.DataFrame) -> np.ndarray:
    """For each row, from 0 in mid-November up to 1 on 23 December; otherwise 0."""
    days_left = table["days_to_christmas"].to_numpy() - PEAK_DAYS_BEFORE
    return np.where(days_left >= 0, 1 - days_left / RISING_DAYS, 0).clip(0)


def lifts(history: pd.DataFrame, counts: Counts) -> np.ndarray:
    """The share that each face gains at the season's height.

    It is the slope of its counts on `season`, drawn towards the expectation as far as its weeks vary anyway.
    """
    usual, rise = counts.usual_days(), season(history)
    due, face = usual.ravel()[counts.cell], counts.face
    day = 24 * np.bincount(face, due) / np.bincount(face) + 1
    compared = history["days_to_christmas"].between(PEAK_DAYS_BEFORE, COMPARED_DAYS).to_numpy()

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(face, values * compared) / (np.bincount(face, due * compared) + 1)

    middle, level = mean(due * rise), mean(counts.people).clip(0.01)
    centred = (rise - middle[face]) * compared
    covariance = np.bincount(face, counts.people * centred) / level / day
    variance = np.bincount(face, due * centred**2) / day
    is_ordinary = (rise == 0) & (history["holiday"] == "").to_numpy()
    trust = 7 * _weekly_variance(counts, due, is_ordinary) / EXPECTATION_DOUBT**2
    expected = _expected_lifts(usual)
    # Slopes are shares of the compared days' mean, which holds `middle` of the lift already.
    slope = (covariance + trust * expected / (1 + expected * middle)) / (variance + trust + STEADYING_DAYS)
    return (slope / (1 - slope * middle).clip(0.01)).clip(LOWEST_LIFT, HIGHEST_LIFT)


def _expected_lifts(usual: np.ndarray) -> np.ndarray:
    by_hour = usual[:, :7].sum(axis=1)
    shopping_share = by_hour[:, SHOPPING_HOURS].sum(axis=1) / (by_hour.sum(axis=1) + 1)
    return LIFT_A_SHARE * (shopping_share - COMMUTERS_SHARE).clip(0)


def _weekly_variance(counts: Counts, due: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """Of each face's weeks, as shares of their mean: what odd and even hours agree on, which noise is not."""
    week = (counts.days_old // 7).astype(int)
    shape = 2, counts.faces, week.max() + 1
    cell = np.ravel_multi_index((counts.cell % 2, counts.face, week), shape)
    counted, expected = (
        np.bincount(cell, people * kept, np.prod(shape)).reshape(shape) + 1 for people in (counts.people, due)
    )
    even, odd = counted / expected * (expected.sum(axis=2) / counted.sum(axis=2))[..., None] - 1
    return np.average(even * odd, axis=1, weights=expected.sum(axis=0)).clip(0)
