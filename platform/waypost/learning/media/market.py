"""What had been booked before a day, counted once for all the buyers who choose on it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from waypost.learning.media.ledger import Ledger

WEEK, MONTH, HALF_YEAR = 7, 30, 180


class Links(NamedTuple):
    """Who has booked what, each pair once, grouped by one side: group g is at `starts[g] : starts[g + 1]`."""

    starts: np.ndarray
    sizes: np.ndarray
    others: np.ndarray
    ages: np.ndarray
    """Days since the pair's latest booking."""

    @classmethod
    def of(cls, groups: np.ndarray, others: np.ndarray, ages: np.ndarray, count: int) -> "Links":
        order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups, minlength=count)
        return cls(sizes.cumsum() - sizes, sizes, others[order], ages[order])

    def places(self, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where these groups' links are, end to end, and how many each has."""
        sizes = self.sizes[groups]
        places = (self.starts[groups] + sizes - sizes.cumsum()).repeat(sizes)
        places += np.arange(len(places))
        return places, sizes


class Market:
    """That day's own bookings are unseen, whatever their order."""

    def __init__(self, ledger: Ledger, day: int) -> None:
        self.ledger, self.faces, self.day = ledger, ledger.faces, day
        known = slice(ledger.count_before(day))
        self.buyer, self.face, self.industry = ledger.buyer[known], ledger.face[known], ledger.industry[known]
        self.age = day - ledger.day[known]
        self.lately = 0.5 ** (self.age / MONTH)
        self.bookings = self.by_face()
        self._industries: dict[int, np.ndarray] = {}

    def by_face(
        self, rows: np.ndarray | slice = slice(None), weights: np.ndarray | None = None
    ) -> np.ndarray:
        return np.bincount(self.face[rows], None if weights is None else weights[rows], len(self.faces))

    def rows_of(self, buyer: int) -> np.ndarray:
        """A buyer's bookings, the earliest first."""
        rows = self.ledger.rows_by_buyer.get(buyer, self.face[:0])
        return rows[: rows.searchsorted(len(self.face))]

    def tally(self, rows: np.ndarray) -> np.ndarray:
        """(3, faces): these bookings, the same fading by the month, and those of a buyer's first day."""
        return np.array(
            [self.by_face(rows, weights) for weights in (None, self.lately, self.is_first)], float
        )

    def tally_of_industry(self, number: int) -> np.ndarray:
        if number not in self._industries:
            if len(self._industries) > 64:  # free text can give every buyer an industry of its own
                self._industries.clear()
            self._industries[number] = self.tally(np.flatnonzero(self.industry == number))
        return self._industries[number]

    @cached_property
    def faces_of_buyer(self) -> Links:
        keys, latest = np.unique((self.buyer * len(self.faces) + self.face)[::-1], return_index=True)
        buyers, faces = np.divmod(keys, max(len(self.faces), 1))
        return Links.of(buyers, faces, self.age[::-1][latest], len(self.ledger.buyers))

    @cached_property
    def buyers_of_face(self) -> Links:
        links = self.faces_of_buyer
        buyers = np.arange(len(links.sizes)).repeat(links.sizes)
        return Links.of(links.others, buyers, links.ages, len(self.faces))

    @cached_property
    def votes(self) -> np.ndarray:
        """For each of `faces_of_buyer`: a buyer has one vote, which its faces share."""
        sizes = self.faces_of_buyer.sizes
        return 1 / sizes.repeat(sizes)

    @cached_property
    def links_lately(self) -> np.ndarray:
        """For each of `faces_of_buyer`."""
        return 0.5 ** (self.faces_of_buyer.ages / MONTH)

    @cached_property
    def usual_share(self) -> np.ndarray:
        """Each face's share of all votes, and never nothing."""
        votes = np.bincount(self.faces_of_buyer.others, self.votes, len(self.faces)) + 0.5
        return votes / votes.sum()

    @cached_property
    def is_first(self) -> np.ndarray:
        """For each booking: it was made on its buyer's first day."""
        oldest = np.zeros(len(self.ledger.buyers), np.int64)
        np.maximum.at(oldest, self.buyer, self.age)
        return self.age == oldest[self.buyer]

    @cached_property
    def appetite(self) -> np.ndarray:
        """For each buyer, its bookings, of which one half a year old counts for half."""
        return np.bincount(self.buyer, 0.5 ** (self.age / HALF_YEAR), len(self.ledger.buyers))
