"""How far counts tend to fall from their forecasts."""

import numpy as np

COVERAGE = 0.8
FEWEST_HOURS = 48
BANDS = 4


def interval(forecast: np.ndarray, past_forecast: np.ndarray, past_actual: np.ndarray) -> np.ndarray:
    """Bounds as (2, hours) that held 80% of past counts with a like forecast; NaN if there were too few.

    Quiet hours miss by a larger share than busy ones, so each quarter of the forecasts has its own.
    """
    known = np.flatnonzero(~np.isnan(past_forecast + past_actual))
    if len(known) < FEWEST_HOURS:
        return np.full((2, len(forecast)), np.nan)
    bands = np.array_split(known[past_forecast[known].argsort()], BANDS)
    ratios = (past_actual + 1) / (past_forecast + 1)
    bounds = np.array([np.quantile(ratios[band], [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2]) for band in bands])
    middles = [np.median(past_forecast[band]) for band in bands]
    low, high = ((forecast + 1) * np.interp(forecast, middles, bound) - 1 for bound in bounds.T)
    return np.array([np.minimum(low, forecast).clip(0), np.maximum(high, forecast)])
