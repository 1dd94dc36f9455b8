"""Where rankers put the faces that were really booked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from waypost.learning.media.ledger import Ledger
from waypost.learning.media.rules import Ranker
from waypost.learning.media.terms import Situation, situations

TOP = 3


@dataclass(frozen=True)
class Outcomes:
    """Arrays are (seeds, bookings). Ranks start at 1, among the free faces, and a tie takes the worse."""

    rank: np.ndarray
    rank_in_own_list: np.ndarray
    """In "New for you" if the face was new to the buyer, and otherwise in "Book again"."""
    flagged: np.ndarray
    """The booked face's logit was positive: a preference over one half."""
    share_flagged: np.ndarray
    is_new: np.ndarray
    """(bookings,)"""
    is_first: np.ndarray
    """(bookings,) the buyer had no history."""

    def hits(self) -> np.ndarray:
        return (self.rank <= TOP).mean(axis=0)

    def hits_in_own_list(self) -> np.ndarray:
        return (self.rank_in_own_list <= TOP).mean(axis=0)


def rank_bookings(
    ledger: Ledger, rows: np.ndarray, rankers: Mapping[str, Sequence[Ranker]]
) -> dict[str, Outcomes]:
    """`rankers` has one for each seed, by name."""
    results: dict[str, list[np.ndarray]] = {name: [] for name in rankers}
    is_new, is_first = [], []

    @lru_cache(maxsize=1)
    def scored(situation: Situation) -> dict[str, np.ndarray]:
        return {name: np.array([rank(situation) for rank in seeds]) for name, seeds in rankers.items()}

    for row, situation in situations(ledger, rows):
        booked, free, unused = ledger.face[row], ledger.free_for(row), situation.own == 0
        is_new.append(unused[booked])
        is_first.append(unused.all())
        for name, scores in scored(situation).items():
            ahead = free & ~(scores < scores[:, [booked]])
            in_own_list = ahead & (unused == unused[booked])
            measured = (
                ahead.sum(axis=1),
                in_own_list.sum(axis=1),
                scores[:, booked] > 0,
                (scores > 0).mean(axis=1),
            )
            results[name].append(np.array(measured))
    outcomes = {}
    for name, result in results.items():
        rank, in_own_list, flagged, share_flagged = np.stack(result, axis=-1)
        outcomes[name] = Outcomes(
            rank, in_own_list, flagged, share_flagged, np.array(is_new), np.array(is_first)
        )
    return outcomes
