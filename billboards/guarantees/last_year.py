"""A second opinion on the weeks ahead: the same weeks last year. Arrays in, arrays out.

The forecast follows recent counts, which suits tomorrow. A promise reaches past the end of a season, so one
made in December's crowds would count on them in January. Tables are (screens, days), in people a day.
"""

import numpy as np
import pandas as pd
from scipy.ndimage import convolve1d

YEAR_DAYS = 364
GROWTH_DAYS, FEWEST_DAYS = 91, 14
"""Growth is measured over the last so many days, of which so many must have been counted in both years."""
DAYS_READ = YEAR_DAYS + GROWTH_DAYS
LEADS, WEIGHTS = (0, 21), (0.3, 0.75)
"""Last year's weight beside the forecast's rises with the days ahead."""
LEAST_RATIO, GREATEST_RATIO = 0.6, 1.5
WEEK = np.ones(7)


def daily_totals(history: pd.DataFrame, faces: pd.Index, is_open: np.ndarray, today: int) -> np.ndarray:
    """For the `DAYS_READ` before that day since 1970. NaN unless each of the open hours was counted."""
    rows, hours = faces.get_indexer(history["face"]), history["clock"].to_numpy() - (today - DAYS_READ) * 24
    kept, shape = (rows >= 0) & (hours >= 0) & (hours < DAYS_READ * 24), (len(faces), DAYS_READ, 24)
    people, readings = (
        np.bincount((rows * DAYS_READ * 24 + hours)[kept], values, np.prod(shape)).reshape(shape)
        for values in (history["count"].to_numpy()[kept], None)
    )
    hourly = np.where(readings > 0, people / readings.clip(1), np.nan)
    return np.where(is_open[:, None], hourly, 0).sum(axis=2)


def corrections(totals: np.ndarray, forecast: np.ndarray) -> np.ndarray:
    """What to multiply the forecast by, for up to 52 weeks from today, on screens that share a calendar.

    Weeks are compared, since holidays and rain move within them. Where a screen has no last year, the
    others' stands in, and where none has, the forecast stands.
    """
    now, then = totals[:, -GROWTH_DAYS:], totals[:, :GROWTH_DAYS]
    in_both = ~np.isnan(now + then)
    growth = (now.sum(axis=1, where=in_both) + 1) / (then.sum(axis=1, where=in_both) + 1)
    growth[in_both.sum(axis=1) < FEWEST_DAYS] = np.nan
    again = totals[:, GROWTH_DAYS:][:, : forecast.shape[1]] * growth[:, None]
    expected, compared, whole = (
        convolve1d(each, WEEK, axis=1, mode="constant")
        for each in (np.nan_to_num(again), forecast * ~np.isnan(again), forecast)
    )
    overall = (expected.sum(axis=0) + 1) / (compared.sum(axis=0) + 1)
    ratios = (expected + (whole - compared) * overall + 1) / (whole + 1)
    return ratios.clip(LEAST_RATIO, GREATEST_RATIO) ** np.interp(range(forecast.shape[1]), LEADS, WEIGHTS)
