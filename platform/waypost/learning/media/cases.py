"""Bookings as training cases: each with its buyer's history then, and the faces to set against it."""

from dataclasses import dataclass

import numpy as np

from waypost.learning.media.ledger import Ledger
from waypost.learning.media.terms import PRIOR_WEIGHTS, Situation, situations

FEWEST_TO_TRAIN, MOST_CASES = 20, 10_000
RIVALS = 64
NEGATIVES = 4


@dataclass(frozen=True, eq=False)
class Case:
    row: int
    buyer: int
    history: np.ndarray
    times_booked: np.ndarray
    novelty: float
    choices: np.ndarray
    """(1 + RIVALS,) faces, the booked one first."""
    stands_for: np.ndarray
    """How many free faces each choice represents: 0 for one that only fills the row."""
    terms: np.ndarray
    """(choices, TERMS)"""
    pools: dict[str, np.ndarray]
    """By sampler, the faces that negatives are drawn from, packed as bits."""
    fell_back: bool
    """The paper's pool was empty."""


def build_cases(ledger: Ledger, most: int = MOST_CASES) -> list[Case]:
    """The latest bookings. Earlier ones still count, as history."""
    random = np.random.default_rng(0)
    cases = []
    for row, situation in situations(ledger, np.arange(len(ledger))[-most:]):
        booked, free = ledger.face[row], ledger.free_for(row)
        free[booked] = False
        rivals, stands_for = _rivals(situation, np.flatnonzero(free), random)
        choices = np.append(booked, rivals)
        pools, fell_back = negative_pools(situation, booked, free)
        cases.append(
            Case(
                row=row,
                buyer=ledger.buyer[row],
                history=situation.history,
                times_booked=situation.own[situation.history],
                novelty=situation.novelty,
                choices=choices,
                stands_for=np.append(1, stands_for),
                terms=situation.terms[:, choices].T,
                pools={sampler: np.packbits(pool) for sampler, pool in pools.items()},
                fell_back=fell_back,
            )
        )
    return cases


def negative_pools(situation: Situation, booked: int, free: np.ndarray) -> tuple[dict[str, np.ndarray], bool]:
    """Section 3.2. NS: free for the term, and unused by the buyer's industry. RS: unused by the buyer."""
    others = np.arange(len(free)) != booked
    unused = others & (situation.own == 0)
    published = unused & free & (situation.industry == 0)
    fallbacks = {"ns": (published, others & free, others), "rs": (unused, others)}
    pools = {name: next(filter(np.any, choices), others) for name, choices in fallbacks.items()}
    return pools, not published.any()


def draw_negatives(case: Case, sampler: str, rounds: int, random: np.random.Generator) -> np.ndarray:
    """(rounds, NEGATIVES) faces."""
    pool = np.flatnonzero(np.unpackbits(case.pools[sampler]).view(bool))
    return pool[random.integers(len(pool), size=(rounds, NEGATIVES))]


def _rivals(
    situation: Situation, free: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Every free face if they fit. Otherwise the likeliest, and a sample weighted to stand for the rest."""
    width = min(RIVALS, len(situation.own) - 1)
    if len(free) <= width:
        filler = (0, width - len(free))
        return np.pad(free, filler), np.pad(np.ones(len(free)), filler)
    half = width // 2
    likeliest, rest = np.split(free[np.argpartition(-(PRIOR_WEIGHTS @ situation.terms)[free], half)], [half])
    sample = random.choice(rest, width - half, replace=False)
    return np.append(likeliest, sample), np.append(
        np.ones(half), np.full(len(sample), len(rest) / len(sample))
    )
