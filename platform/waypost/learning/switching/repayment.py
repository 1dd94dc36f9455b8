"""On air, a slice given to one flight is taken from the others, and must be paid back within the hour.

Tables are (screens, flights), in plays. A flight's debt is what it is owed against the ordinary schedule.
"""

from dataclasses import dataclass

import numpy as np

SLICES_AN_HOUR = 12


@dataclass(frozen=True)
class SliceShares:
    ordinary: np.ndarray
    """What the ordinary schedule gives it in this slice."""
    if_chosen: np.ndarray
    """What it gets instead if the slice is its own. Zero where it may not be."""
    later_ordinary: np.ndarray
    """The most that it can lose in a later slice of this hour."""
    later_if_chosen: np.ndarray
    """The least that such a slice would give it."""
    headroom: np.ndarray
    """How far ahead of the ordinary schedule its cap lets it get."""
    slices_left: np.ndarray
    """(screens,): in the hour, after this one."""

    def debts_after(self, debts: np.ndarray) -> np.ndarray:
        """(screens, options, flights). An option is a flight to choose; the last is the ordinary schedule."""
        gets = np.minimum(self.if_chosen, self.ordinary + self.headroom + debts)
        chosen = (debts + self.ordinary)[:, None] - np.eye(debts.shape[1]) * gets[:, None]
        return np.concatenate([chosen, debts[:, None]], axis=1)

    def open_options(self, debts: np.ndarray) -> np.ndarray:
        """(screens, options): those after which every debt can still be paid, or else the least bad."""
        after = self.debts_after(debts)
        possible = np.column_stack([self.if_chosen > 0, np.ones(len(debts), bool)])
        payable = np.zeros_like(possible)
        for slices in range(SLICES_AN_HOUR):
            # Could so many more switched slices settle it, counting what each takes from the others?
            losses = slices * self.later_ordinary
            needed = np.ceil((after + losses[:, None]).clip(0) / (self.later_if_chosen[:, None] + 1e-9))
            # One that is paid first must hold a lead through the others' slices.
            lead = (needed > 0) * (slices - needed) * self.later_ordinary[:, None]
            fits = (needed.sum(axis=2) <= slices) & (lead <= self.headroom[:, None]).all(axis=2)
            payable |= possible & fits & (slices <= self.slices_left[:, None])
        worst = np.where(possible, after.max(axis=2), np.inf)
        least_bad = worst == worst.min(axis=1, keepdims=True)
        return np.where(payable.any(axis=1, keepdims=True), payable, least_bad)
