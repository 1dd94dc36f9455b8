"""What the machine cannot hold: a crowd at one face, in a few hours of one day a year.

A factorisation machine joins fields two at a time. So part of what it left unexplained in each hour is
expected again 52 weeks later.
"""

import numpy as np
import pandas as pd

from waypost.learning.audience.context import DAYS_IN_52_WEEKS
from waypost.learning.audience.profiles import Counts

HOURS = DAYS_IN_52_WEEKS * 24
SPELL_DAYS = 28
STEADYING_PEOPLE, STEADYING_SHARE = 20, 0.05
"""Added to both sides of a ratio, with this share of the face's mean, so that quiet hours echo little."""


def echoes(history: pd.DataFrame, counts: Counts, fitted: np.ndarray, carry: float) -> np.ndarray:
    """Multipliers as (faces, hours of the 52 weeks). Holidays move, so they leave none."""
    face = counts.face
    # A face's level drifts, and only what stood out from its own weeks should return.
    spell = (counts.days_old // SPELL_DAYS).astype(int) * counts.faces + face
    fitted = fitted * ((np.bincount(spell, counts.people) + 1) / (np.bincount(spell, fitted) + 1))[spell]
    steadying = STEADYING_PEOPLE + STEADYING_SHARE * np.bincount(face, counts.people) / np.bincount(face)

    ordinary = (history["holiday"] == "").to_numpy()
    cell = (face * HOURS + history["clock"].to_numpy() % HOURS)[ordinary]
    counted, expected = (
        np.bincount(cell, people[ordinary], counts.faces * HOURS).reshape(-1, HOURS) + steadying[:, None]
        for people in (counts.people, fitted)
    )
    return (1 + carry * (counted / expected - 1)).clip(max=100).astype(np.float16)
