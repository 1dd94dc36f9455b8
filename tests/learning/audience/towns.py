"""Small made-up towns whose true patterns are known."""

import numpy as np
import pandas as pd

from waypost.learning.audience.clock import unix_seconds
from waypost.learning.audience.history import by_hour
from waypost.learning.audience.records import Records


def readings(times, count, face=1, **columns):
    blank = {"ad": 0, "weather": "", "temperature": np.nan, "event": ""}
    return pd.DataFrame({"face": face, "time": unix_seconds(times), "count": count, **blank, **columns})


def announced(times=(), known_at=0, **columns):
    times = pd.DatetimeIndex(times)
    return readings(times, 0, **{"area": "", "known_at": known_at} | columns).drop(
        columns=["face", "count", "ad"]
    )


def records(tables, zone="UTC", categories=None, conditions=None, population=0):
    history = by_hour(pd.concat(tables), zone)
    faces = pd.DataFrame({"face": history["face"].unique(), "area": "centre", "venue": "", "zone": zone})
    faces = faces.astype(dict.fromkeys(["area", "venue", "zone"], "category")).assign(population=population)
    return Records(history, faces, categories or {}, announced() if conditions is None else conditions)


def shopping_street(hours):
    """The true rate: busy at midday, and a fifth as busy on Sundays."""
    return (
        20 + 400 * np.exp(-(((hours.hour - 13) / 4) ** 2)) * np.where(hours.day_of_week == 6, 0.2, 1)
    ).to_numpy()


def town(weeks=10, zone="UTC", faces=3, effect=1, start="2025-01-06", seed=0, **columns):
    """Readings at some faces. `effect` and the columns may be functions of the local hours."""
    hours, random = pd.date_range(start, periods=weeks * 168, freq="h", tz=zone), np.random.default_rng(seed)
    effect, *values = (each(hours) if callable(each) else each for each in (effect, *columns.values()))
    context = dict(zip(columns, values, strict=True))
    return [
        readings(hours, random.poisson(shopping_street(hours) * effect * face), face, **context)
        for face in range(1, faces + 1)
    ]
