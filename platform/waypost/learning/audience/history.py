"""From a sensor's readings to people an hour."""

import numpy as np
import pandas as pd

from waypost.learning.audience.clock import DAY, HOUR, HOURS_A_WEEK, WEEK, hour_of_week, wall_seconds

YEAR = 52 * WEEK
MEMORY = 56 * WEEK
"""What a model learns from: enough that tomorrow's holiday, even Easter, was seen last year."""
HORIZON, MOST_ORIGINS = 4 * WEEK, 4
"""A backtest forecasts this far ahead, so many times."""
SHORTEST_REGULAR_PERIOD = 300
SHORTEST_OUTAGE = 2 * DAY


def by_hour(readings: pd.DataFrame, zone: str) -> pd.DataFrame:
    """One row for each face, local hour and ad, in order, with `count` in people an hour.

    `readings` has `face`, `time`, `ad` and `count`, and any columns of context, for faces in one zone.
    """
    readings = readings.sort_values(["face", "time"], ignore_index=True)
    times = readings["time"].to_numpy()
    clock, into_hour = np.divmod(wall_seconds(times, zone), HOUR)
    periods = _periods_an_hour(readings["face"].to_numpy(), times, clock // 24, times - into_hour)
    hourly = readings.assign(time=times - into_hour, clock=clock, count=readings["count"] * periods)
    if (periods == 1).all():
        return hourly
    keys = ["face", "time", "ad"]
    summary = dict.fromkeys(hourly.columns.difference(keys), "first") | {"count": "mean"}
    return hourly.groupby(keys, as_index=False, observed=True).agg(summary)


def _periods_an_hour(face: np.ndarray, time: np.ndarray, day: np.ndarray, hour: np.ndarray) -> np.ndarray:
    """How many readings make up each reading's hour.

    A day's readings on a regular step show the period, so a lost one does not lower its hour.
    Irregular ones are taken to be all there were.
    """
    day_starts, gaps = _starts(face, day), np.diff(time, prepend=0)
    gaps[day_starts] = 0
    step = _spread(np.gcd(np.gcd.reduceat(gaps, day_starts), HOUR), day_starts, len(time))
    is_new_time = np.zeros(len(time), int)
    is_new_time[_starts(face, time)] = 1
    hour_starts = _starts(face, hour)
    seen = _spread(np.add.reduceat(is_new_time, hour_starts), hour_starts, len(time))
    return np.where(step >= SHORTEST_REGULAR_PERIOD, HOUR // step, seen).astype(float)


def latest(history: pd.DataFrame, seconds: int) -> pd.DataFrame:
    """So long up to each face's latest count."""
    return history[age(history) < seconds]


def age(history: pd.DataFrame) -> np.ndarray:
    """Seconds from each row to its face's latest."""
    return (history.groupby("face")["time"].transform("max") - history["time"]).to_numpy()


def without_outages(history: pd.DataFrame) -> pd.DataFrame:
    """Drop days on end of zeros, but not the hours in which the place is usually empty."""
    face, time = history["face"].to_numpy(), history["time"].to_numpy()
    is_zero = history["count"].to_numpy() == 0
    if not is_zero.any():
        return history
    starts = _starts(face, is_zero)
    length = _spread(np.maximum.reduceat(time, starts) - time[starts] + HOUR, starts, len(time))
    is_dead = is_zero & (length >= WEEK)
    cell = pd.factorize(face)[0] * HOURS_A_WEEK + hour_of_week(history["clock"].to_numpy())
    is_usually_busy = np.bincount(cell, ~is_zero) > np.bincount(cell, is_zero & ~is_dead)
    return history[~(is_dead | is_zero & (length >= SHORTEST_OUTAGE) & is_usually_busy[cell])]


def _starts(*columns: np.ndarray) -> np.ndarray:
    """Where each run of equal rows begins."""
    changes = np.any([column[1:] != column[:-1] for column in columns], axis=0)
    return np.flatnonzero(np.concatenate([[True], changes]))


def _spread(values: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
    return np.repeat(values, np.diff(starts, append=length))
