"""A face's local hours, as instants."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import pandas as pd

from billboards.inventory.models import Face
from waypost.learning.audience.clock import DAY, HOUR, wall_seconds

QUARTER_HOUR = 900  # every zone's offset is a multiple of it


def local_hours(zone: str, first: date, last: date) -> pd.DatetimeIndex:
    """The start of each hour of those local days, in that zone. A day has 23 to 25."""
    start, end = np.array([first, last], "datetime64[D]").astype(int) * DAY + [0, DAY]
    times = np.arange(start - DAY, end + DAY, QUARTER_HOUR)
    shown = wall_seconds(times, zone)
    starts = times[(shown % HOUR == 0) & (shown >= start) & (shown < end)]
    return pd.DatetimeIndex(starts.astype("datetime64[s]"), tz="UTC").tz_convert(zone)


def is_open(faces: Sequence[Face], hours: pd.DatetimeIndex) -> np.ndarray:
    """As (faces, hours), for hours in the faces' own zone."""
    by_hour_of_day = np.zeros((len(faces), 24), bool)
    for row, face in zip(by_hour_of_day, faces, strict=True):
        row[face.open_hours] = True
    return by_hour_of_day[:, hours.hour]
