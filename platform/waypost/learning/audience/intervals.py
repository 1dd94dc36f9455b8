"""How far counts tend to fall from their forecasts."""

import numpy as np

TAILS = (0.075, 0.925)
"""Wider than a tenth each, because the next four weeks stray further than one spell's own misses show."""
FEWEST_HOURS = 48
BANDS = 4


def interval(forecast: np.ndarray, past_forecast: np.ndarray, past_actual: np.ndarray) -> np.ndarray:
    """Bounds as (2, hours) for 80% of counts, from past ones with a like forecast; NaN if too few.

    Quiet hours miss by a larger share than busy ones, so each quarter of the forecasts has its own.
    """
    known = np.flatnonzero(~np.isnan(past_forecast + past_actual))
    if len(known) < FEWEST_HOURS:
        return np.full((2, len(forecast)), np.nan)
    bands = np.array_split(known[past_forecast[known].argsort()], BANDS)
    ratios = (past_actual + 1) / (past_forecast + 1)
    bounds = np.array([np.quantile(ratios[band], TAILS) for band in bands])
    middles = [np.median(past_forecast[band]) for band in bands]
    low, high = ((forecast + 1) * np.interp(forecast, middles, bound) - 1 for bound in bounds.T)
    return np.array([np.minimum(low, forecast).clip(0), np.maximum(high, forecast)])
