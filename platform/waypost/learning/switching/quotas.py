"""Dual prices: what a product is charged for a board-slice, so that it spends its quota evenly and well."""

from collections.abc import Callable

import numpy as np

from waypost.learning.switching.game import Situation

OPENING_ROUNDS, OPENING_STEP = 30, 2.0
STEP, MANY_BOARDS = 5.0, 50


class Prices:
    """Online dual descent. Greedy and the actor use it alike, so that they differ only in what they bid."""

    def quote(self, situation: Situation, opening_bids: Callable[[], np.ndarray]) -> np.ndarray:
        """(products,), given what each board would bid for each product before any has chosen."""
        if situation.plays_left is None:
            return np.zeros(situation.market.products)
        bids = opening_bids()
        self._due = situation.plays_left / situation.plays_left.sum()
        # Prices are kept in this unit, so that they follow the traffic up and down.
        unit = bids.std(axis=1).mean() + 1e-9
        if situation.slices_done == 0:
            self._prices = np.zeros(bids.shape[1])
            for _ in range(OPENING_ROUNDS):
                self._move((bids - self._prices * unit).argmax(axis=1), OPENING_STEP)
        return self._prices * unit

    def settle(self, situation: Situation, choices: np.ndarray) -> None:
        if situation.plays_left is not None:
            # With few boards, one slice says little about demand.
            self._move(choices, STEP * min(len(choices) / MANY_BOARDS, 1) ** 0.5)

    def _move(self, choices: np.ndarray, step: float) -> None:
        taken = np.bincount(choices, minlength=len(self._due)) / len(choices)
        self._prices = self._prices + step * (taken - self._due)
