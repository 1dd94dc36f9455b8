"""Two ways to tell time. A `time` is Unix seconds; a `clock` is whole wall-clock hours since 1970."""

import numpy as np
import pandas as pd

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY
HOURS_A_WEEK = 168
EPOCH_WEEKDAY = 3  # 1970 began on a Thursday


def unix_seconds(moments: pd.DatetimeIndex) -> np.ndarray:
    return moments.as_unit("s").asi8


def wall_seconds(times: np.ndarray, zone: str) -> np.ndarray:
    """What the zone's clocks show at those times, as seconds since they showed 1970."""
    instants = pd.DatetimeIndex(times.astype("datetime64[s]"), tz="UTC")
    return unix_seconds(instants.tz_convert(zone).tz_localize(None))


def hour_of_week(clock: np.ndarray) -> np.ndarray:
    """From 0, on Monday at midnight."""
    return (clock + 24 * EPOCH_WEEKDAY) % HOURS_A_WEEK
