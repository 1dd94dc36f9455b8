"""What the machine cannot hold: a crowd at one face, in a few hours of one day a year.

A factorisation machine joins fields two at a time. So part of what it left unexplained in each hour is
expected again: 52 weeks later, or on the same holiday, whenever that falls.
"""

import numpy as np
import pandas as pd

from waypost.learning.audience.context import DAYS_IN_52_WEEKS
from waypost.learning.audience.profiles import Counts

HOURS_IN_52_WEEKS = DAYS_IN_52_WEEKS * 24
SPELL_DAYS = 28
STEADYING_PEOPLE, STEADYING_SHARE = 20, 0.05
"""Added to both sides of a ratio, with this share of the face's mean, so that quiet hours count little."""
ORDINARY_CARRY, HOLIDAY_CARRY = 0.35, 0.85
"""How much returns. A parade keeps to its holiday; a crowd on an ordinary day may have been chance."""
ORDINARY_SWING = 0.3
"""On an ordinary day only a crowd beyond this returns. A lull or a small rise was probably the weather."""


def hour_of_year(table: pd.DataFrame, holidays: list[str]) -> np.ndarray:
    """Each row's place among the hours of the 52 weeks, then of an unknown holiday, then of each of these."""
    codes, names = pd.factorize(table["holiday"])
    holiday = 1 + pd.Index(holidays, dtype=str).get_indexer(names.astype(str))[codes]
    clock = table["clock"].to_numpy()
    return np.where(
        table["holiday"] == "", clock % HOURS_IN_52_WEEKS, HOURS_IN_52_WEEKS + holiday * 24 + clock % 24
    )


def yearly_residuals(
    history: pd.DataFrame, holidays: list[str], counts: Counts, fitted: np.ndarray
) -> np.ndarray:
    """Multipliers as (faces, `hour_of_year`)."""
    face = counts.face
    # A face's level drifts, and only what stood out from its own weeks should return.
    spell = (counts.days_old // SPELL_DAYS).astype(int) * counts.faces + face
    fitted = fitted * ((np.bincount(spell, counts.people) + 1) / (np.bincount(spell, fitted) + 1))[spell]
    steadying = STEADYING_PEOPLE + STEADYING_SHARE * np.bincount(face, counts.people) / np.bincount(face)

    holiday_hours = 24 * (len(holidays) + 1)
    carry = np.repeat([ORDINARY_CARRY, HOLIDAY_CARRY], [HOURS_IN_52_WEEKS, holiday_hours])
    cell = face * len(carry) + hour_of_year(history, holidays)
    counted, expected = (
        np.bincount(cell, people, counts.faces * len(carry)).reshape(-1, len(carry)) + steadying[:, None]
        for people in (counts.people, fitted)
    )
    excess = counted / expected - 1
    excess[:, :HOURS_IN_52_WEEKS] = (excess[:, :HOURS_IN_52_WEEKS] - ORDINARY_SWING).clip(0)
    return (1 + carry * excess).clip(max=100).astype(np.float16)
