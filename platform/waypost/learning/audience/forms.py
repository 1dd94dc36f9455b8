"""The two forms and their baselines, behind one interface."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from waypost.learning.audience import default, paper
from waypost.learning.audience.clock import hour_of_week
from waypost.learning.audience.model import Fit
from waypost.learning.audience.profiles import Counts, hour_of_week_means
from waypost.learning.audience.recency import Days, read_signals

Form = Callable[[pd.DataFrame, pd.DataFrame], np.ndarray]
"""Learns from the past, and gives people an hour for the rows ahead."""

SIMPLE_RULE = "hour_of_week_mean"
VARIANTS: dict[str, Callable[[pd.DataFrame], Fit]] = {"default": default.fit, "paper": paper.fit}


def hour_of_week_mean(past: pd.DataFrame, ahead: pd.DataFrame) -> np.ndarray:
    faces, means = hour_of_week_means(past)
    return means[faces.searchsorted(ahead["face"]), hour_of_week(ahead["clock"].to_numpy())]


def recent_mean(past: pd.DataFrame, ahead: pd.DataFrame) -> np.ndarray:
    """The default with no machine: the usual day at its recent level, with holidays apart."""
    faces, counts = Counts.of(past)
    current, _ = read_signals(Days.of(past, np.ones(len(past))), counts.usual_days())
    return current[faces.searchsorted(ahead["face"]), ahead["day_kind"], ahead["hour"]]


def _trained(fit: Callable[[pd.DataFrame], Fit]) -> Form:
    return lambda past, ahead: fit(past).model.predict(ahead)


FORMS: dict[str, Form] = {
    **{variant: _trained(fit) for variant, fit in VARIANTS.items()},
    "fm_als": _trained(partial(paper.fit, optimiser=paper.fm_by_als)),
    "matrix_factorisation": _trained(partial(paper.fit, fields=paper.WITHOUT_CONTEXT)),
    "recent_mean": recent_mean,
    SIMPLE_RULE: hour_of_week_mean,
}
