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


def explain(situation: Situation, choices: np.ndarray, allowed: np.ndarray | bool = True) -> np.ndarray:
    """A `Reason` for each board, among the (boards, products) that were allowed."""
    market, chances = situation.market, situation.chances
    at_first_sight, now = (
        np.where(allowed, chances @ gains, -1).argmax(axis=1)
        for gains in (market.profit * market.match, market.next_gain(situation.views))
    )
    return np.select(
        [chances.sum(axis=1) < QUIET_VEHICLES, choices != now, choices != at_first_sight],
        [Reason.QUIET, Reason.COORDINATED, Reason.FRESH],
        Reason.BEST_MATCH,
    )
