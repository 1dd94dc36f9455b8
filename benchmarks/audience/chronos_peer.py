"""Chronos-2, a pretrained forecaster, given each face's counts and nothing else."""

from functools import cache

import numpy as np
import pandas as pd
from chronos import Chronos2Pipeline

MODEL = "amazon/chronos-2"
CONTEXT_HOURS = 8192
"""The most that it reads."""


@cache
def pipeline() -> Chronos2Pipeline:
    return Chronos2Pipeline.from_pretrained(MODEL, device_map="cpu")


def forecast(past: pd.DataFrame, ahead: pd.DataFrame) -> np.ndarray:
    """Its median. Hours go by the wall clock, so that a change of the clocks does not shift its days."""
    first, last = ahead["clock"].min(), ahead["clock"].max()
    faces, face = np.unique(ahead["face"], return_inverse=True)
    counts = past.pivot_table("count", "clock", "face").reindex(range(first - CONTEXT_HOURS, first))
    series = [counts[each].to_numpy(np.float32).copy() for each in faces]
    _, medians = pipeline().predict_quantiles(series, prediction_length=int(last - first + 1), batch_size=4)
    return np.concatenate(medians)[face, ahead["clock"] - first].clip(0)
