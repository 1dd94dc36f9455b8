"""Why a board shows what it shows."""

from enum import IntEnum

import numpy as np

from waypost.learning.switching.game import Situation

QUIET_VEHICLES = 0.1


class Reason(IntEnum):
    QUIET = 0
    BEST_MATCH = 1
    FRESH = 2
    COORDINATED = 3
    OWED = 4
    SCHEDULED = 5


def explain(situation: Situation, choices: np.ndarray, is_owed: np.ndarray | bool = False) -> np.ndarray:
    """A `Reason` for each board: the simplest that accounts for its choice."""
    market, chances = situation.market, situation.chances
    handicaps = (
        np.zeros((len(chances), market.products)) if situation.handicaps is None else situation.handicaps
    )
    at_first_sight, now = (
        np.where(np.isfinite(handicaps), chances @ gains, -1).argmax(axis=1)
        for gains in (market.profit * market.match, market.next_gain(situation.views))
    )
    was_helped = (choices != now) & (handicaps[np.arange(len(chances)), choices] < 0)
    return np.select(
        [
            is_owed | was_helped,
            chances.sum(axis=1) < QUIET_VEHICLES,
            choices != now,
            choices != at_first_sight,
        ],
        [Reason.OWED, Reason.QUIET, Reason.COORDINATED, Reason.FRESH],
        Reason.BEST_MATCH,
    )
