"""A regression for shares that sell, on the scale of log demand: share = 1 - exp(-demand).

On that scale a response to price is the same for a month, a week or a whole selling season.
"""

from typing import NamedTuple

import numpy as np

RIDGE, MOST_STEPS = 3.0, 25


def share_of(log_demand: np.ndarray) -> np.ndarray:
    return -np.expm1(-np.exp(np.clip(log_demand, -12, 2.5)))


def log_demand_of(share: np.ndarray) -> np.ndarray:
    return np.log(-np.log1p(-np.clip(share, 0.005, 0.995)))


class Cases(NamedTuple):
    terms: np.ndarray
    """(cases, terms)"""
    sold: np.ndarray
    """The share of what was on offer."""
    offered: np.ndarray
    """In months of a whole face. It is the case's weight."""
    face: np.ndarray
    month: np.ndarray

    @classmethod
    def joined(cls, parts: list["Cases"]) -> "Cases":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def only(self, rows: np.ndarray) -> "Cases":
        return Cases(*(column[rows] for column in self))


def fit(cases: Cases, offset: np.ndarray | float = 0) -> np.ndarray:
    """The terms' weights, by Fisher scoring."""
    weights = np.zeros(cases.terms.shape[1])
    for _ in range(MOST_STEPS):
        scores, information = _scores(cases, cases.terms @ weights + offset)
        step = np.linalg.solve(information, scores @ cases.terms - RIDGE * weights)
        moved = np.abs(cases.terms @ step).max(initial=0)
        weights += step / max(moved / 3, 1)  # a full step from far away can overshoot for good
        if moved < 0.02:
            break
    return weights


def covariance(cases: Cases, weights: np.ndarray, terms: slice) -> np.ndarray:
    """Of those terms' weights. One flight fills several months, so a face counts as one witness."""
    scores, information = _scores(cases, cases.terms @ weights)
    influences = scores * (np.linalg.inv(information)[terms] @ cases.terms.T)
    by_face = np.array([np.bincount(cases.face, each) for each in influences])
    return by_face @ by_face.T


def _scores(cases: Cases, log_demand: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    demand, share = np.exp(np.clip(log_demand, -12, 2.5)), share_of(log_demand)
    slope = cases.offered * demand / share
    information = (cases.terms.T * (slope * demand * (1 - share))) @ cases.terms
    return slope * (cases.sold - share), information + RIDGE * np.eye(len(information))
