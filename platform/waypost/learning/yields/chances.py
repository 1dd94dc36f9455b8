"""The chance that a face's unsold time in a coming month sells, and its backtest."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from waypost.learning.yields.hazards import Cases, fit, share_of
from waypost.learning.yields.signs import LEADS, Reading

LEAST_UNSOLD = 0.02
FEWEST_CASES = 100
FOLDS, MONTHS_A_FOLD = 3, 3
BANDS = 5


class Band(NamedTuple):
    said: float
    sold: float
    cases: int


@dataclass(frozen=True)
class Backtest:
    """Errors are mean squares, between a chance and the share that then sold."""

    cases: int
    error: float
    occupancy_error: float
    """Of the face's past occupancy, taken as its chance."""
    margin: float
    """Half the 95% interval of their difference."""
    bands: list[Band]
    """From low chances to high."""

    @property
    def is_no_worse(self) -> bool:
        return self.error <= self.occupancy_error


def settled(reading: Reading) -> Cases:
    """What was unsold at a reading, in the months that have since ended."""
    books = reading.books
    faces, leads = np.nonzero((reading.unsold > LEAST_UNSOLD) & (reading.month + LEADS < books.now))
    months, unsold = reading.month + LEADS[leads], reading.unsold[faces, leads]
    sold = 1 - (1 - books.sold[faces, months]) / unsold
    return Cases(reading.terms[faces, leads], sold.clip(0, 1), unsold, faces, months)


def backtest(readings: list[Reading], cases: list[Cases]) -> Backtest | None:
    """Each of the last quarters is foretold by a fit to the months that had ended before it."""
    tried, said, past = [], [], []
    for fold in range(1, FOLDS + 1):
        if (cut := len(readings) - 1 - fold * MONTHS_A_FOLD) < 1:
            break
        known = Cases.joined(cases[:cut])
        known = known.only(known.month < readings[cut].month)
        if len(known.sold) < FEWEST_CASES:
            break
        weights = fit(known)
        for place in range(cut, cut + MONTHS_A_FOLD):
            tried.append(cases[place])
            said.append(share_of(cases[place].terms @ weights))
            past.append(readings[place].occupancy[cases[place].face])
    if not sum(map(len, said)):
        return None
    return _scored(Cases.joined(tried), np.concatenate(said), np.concatenate(past))


def _scored(cases: Cases, said: np.ndarray, past: np.ndarray) -> Backtest:
    weights = cases.offered / cases.offered.sum()
    ours, theirs = (said - cases.sold) ** 2, (past - cases.sold) ** 2
    by_face = np.bincount(cases.face, weights * (ours - theirs - weights @ (ours - theirs)))
    band = np.minimum((said * BANDS).astype(int), BANDS - 1)
    bands = []
    for rows in (np.flatnonzero(band == number) for number in np.unique(band)):
        means = np.average([said[rows], cases.sold[rows]], axis=1, weights=weights[rows])
        bands.append(Band(float(means[0]), float(means[1]), len(rows)))
    margin = 1.96 * float(np.linalg.norm(by_face))
    return Backtest(len(said), float(weights @ ours), float(weights @ theirs), margin, bands)
