"""The counts in the default's linear term. Training and serving both take them from a `Market`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from waypost.learning.media.ledger import Buyer, Ledger

LONGEST_HISTORY = 50
WEEK, MONTH, HALF_YEAR = 7, 30, 180
WALK, DRIVE = 0.7, 4.0  # kilometres


class Term(NamedTuple):
    cause: str
    """The reason that it gives for a face."""
    prior: float
    """Its weight before training."""


TERMS = {
    "booked_before": Term("own", 1.0),
    "own_bookings": Term("own", 0.5),
    "own_recency_rank": Term("own", 1.0),
    "own_this_week": Term("own", 0.0),
    "own_this_month": Term("own", 0.5),
    "own_this_half_year": Term("own", 0.0),
    "own_share_lately": Term("own", 0.5),
    "industry_bookings": Term("industry", 0.3),
    "industry_share": Term("industry", 1.0),
    "industry_share_lately": Term("industry", 1.0),
    "industry_rank": Term("industry", 1.0),
    "industry_began_with": Term("industry", 1.0),
    "industry_uses": Term("industry", 0.5),
    "industry_area": Term("industry_area", 0.3),
    "industry_format": Term("industry_format", 0.3),
    "bookings": Term("popular", 0.1),
    "buyers": Term("popular", 0.1),
    "bookings_this_week": Term("trending", 0.1),
    "bookings_this_month": Term("trending", 0.1),
    "first_bookings_lately": Term("trending", 0.1),
    "booked_together": Term("together", 1.0),
    "booked_together_lately": Term("together", 1.0),
    "ever_booked_together": Term("together", 0.3),
    "own_area": Term("area", 0.5),
    "own_format": Term("format", 0.5),
    "walk_from_own_faces": Term("near_faces", 0.5),
    "drive_from_own_faces": Term("near_faces", 0.5),
    "walk_from_door": Term("near_door", 1.0),
    "drive_from_door": Term("near_door", 1.0),
    "reach": Term("reach", 0.2),
}
PRIOR_WEIGHTS = np.array([term.prior for term in TERMS.values()], np.float32)


class Market:
    """What had been booked before a day. That day's own bookings are unseen, whatever their order."""

    def __init__(self, ledger: Ledger, day: int) -> None:
        self.ledger, self.faces, self.day = ledger, ledger.faces, day
        known = slice(ledger.count_before(day))
        self.buyer, self.face, self.industry = ledger.buyer[known], ledger.face[known], ledger.industry[known]
        self.age = day - ledger.day[known]
        self.lately = 0.5 ** (self.age / MONTH)
        self.bookings = self.by_face()

    def by_face(
        self, rows: np.ndarray | slice = slice(None), weights: np.ndarray | None = None
    ) -> np.ndarray:
        return np.bincount(self.face[rows], None if weights is None else weights[rows], len(self.faces))

    @cached_property
    def pairs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each (buyer, face) that was ever booked, and how lately."""
        keys, inverse = np.unique(self.buyer * len(self.faces) + self.face, return_inverse=True)
        lately = np.zeros(len(keys))
        np.maximum.at(lately, inverse, self.lately)
        return *np.divmod(keys, len(self.faces)), lately

    @cached_property
    def buyers_of_face(self) -> np.ndarray:
        return np.bincount(self.pairs[1], minlength=len(self.faces))

    @cached_property
    def faces_of_buyer(self) -> np.ndarray:
        return np.bincount(self.pairs[0], minlength=len(self.ledger.buyers))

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

    @cached_property
    def common_terms(self) -> dict[str, np.ndarray]:
        return {
            "bookings": np.log1p(self.bookings),
            "buyers": np.log1p(self.buyers_of_face),
            "bookings_this_week": np.log1p(self.by_face(weights=0.5 ** (self.age / WEEK))),
            "bookings_this_month": np.log1p(self.by_face(weights=self.lately)),
            "first_bookings_lately": np.log1p(self.by_face(self.is_first, self.lately)),
            "reach": self.faces.reach,
        }


@dataclass(eq=False)
class Situation:
    """One buyer about to choose. Arrays have a value for each face unless they say otherwise."""

    market: Market
    buyer: Buyer

    def __post_init__(self) -> None:
        market, ledger = self.market, self.market.ledger
        self.row = ledger.buyer_rows.get(self.buyer.key, -1)
        self.own_rows = np.flatnonzero(market.buyer == self.row)
        self.own = market.by_face(self.own_rows)
        self.days_since = np.full(len(self.own), np.inf)
        np.minimum.at(self.days_since, market.face[self.own_rows], market.age[self.own_rows])
        booked = np.flatnonzero(self.own)
        self.history = booked[np.argsort(self.days_since[booked], kind="stable")[:LONGEST_HISTORY]]
        """The faces that it booked, each once, the latest first."""
        self.novelty = 1 / (1 + len(self.own_rows))

    @cached_property
    def industry_rows(self) -> np.ndarray:
        number = self.market.ledger.industry_numbers.get(self.buyer.industry, -1)
        return np.flatnonzero(self.market.industry == number)

    @cached_property
    def industry(self) -> np.ndarray:
        return self.market.by_face(self.industry_rows)

    @cached_property
    def kilometres_from_door(self) -> np.ndarray:
        return self.market.faces.kilometres_from(np.array([self.buyer.point or (np.nan, np.nan)]))[0]

    @cached_property
    def kilometres_from_history(self) -> np.ndarray:
        """(history, faces)"""
        return self.market.faces.kilometres_from(self.market.faces.points[self.history])

    @cached_property
    def terms(self) -> np.ndarray:
        """(TERMS, faces)"""
        terms = self.market.common_terms | self._own_terms() | self._peer_terms() | self._place_terms()
        return np.array([terms[name] for name in TERMS], np.float32)

    def _own_terms(self) -> dict[str, np.ndarray]:
        days = self.days_since[self.history]
        recency = np.zeros((4, len(self.own)))
        recency[0, self.history] = 1 / (1 + np.searchsorted(days, days))
        recency[1:, self.history] = 0.5 ** (days / np.array([[WEEK], [MONTH], [HALF_YEAR]]))
        area, traits = self._shares_by_group(self.own)
        return {
            "booked_before": self.own > 0,
            "own_bookings": np.log1p(self.own),
            "own_recency_rank": recency[0],
            "own_this_week": recency[1],
            "own_this_month": recency[2],
            "own_this_half_year": recency[3],
            "own_share_lately": _root_share(self.market.by_face(self.own_rows, self.market.lately)),
            "own_area": area,
            "own_format": traits,
        }

    def _peer_terms(self) -> dict[str, np.ndarray]:
        """What others booked: those of its industry, and those who share faces with it."""
        market, rows = self.market, self.industry_rows
        peers = rows[market.buyer[rows] != self.row]
        industry = market.by_face(peers)
        area, traits = self._shares_by_group(industry)

        # A walk from its faces to their other buyers, and on to those buyers' faces.
        buyer, face, lately = market.pairs
        leaving = np.sqrt(self.own / np.maximum(market.buyers_of_face, 1))
        likeness = np.bincount(buyer, leaving[face], len(market.faces_of_buyer))
        arriving = np.where(buyer == self.row, 0, (likeness / np.maximum(market.faces_of_buyer, 1))[buyer])
        together = np.bincount(face, arriving, len(self.own)) * (self.own == 0)
        together_lately = np.bincount(face, arriving * lately, len(self.own)) * (self.own == 0)
        return {
            "industry_bookings": np.log1p(industry),
            "industry_share": _root_share(industry),
            "industry_share_lately": _root_share(market.by_face(peers, market.lately)),
            "industry_rank": _reciprocal_rank(industry),
            "industry_began_with": _root_share(market.by_face(peers[market.is_first[peers]])),
            "industry_uses": industry > 0,
            "industry_area": area,
            "industry_format": traits,
            "booked_together": _root_share(together, doubt=0.05),
            "booked_together_lately": _root_share(together_lately, doubt=0.05),
            "ever_booked_together": together > 0,
        }

    def _place_terms(self) -> dict[str, np.ndarray]:
        shares = self.own[self.history] * self.novelty
        return {
            "walk_from_own_faces": shares @ _nearness(self.kilometres_from_history, WALK),
            "drive_from_own_faces": shares @ _nearness(self.kilometres_from_history, DRIVE),
            "walk_from_door": _nearness(self.kilometres_from_door, WALK),
            "drive_from_door": _nearness(self.kilometres_from_door, DRIVE),
        }

    def _shares_by_group(self, bookings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How much of these bookings went to each face's area, and to faces of its format."""
        shares = []
        for groups in self.market.faces.groups[1:]:
            share = _root_share(np.bincount(groups, bookings))
            share[0] = 0
            shares.append(share[groups])
        return shares[0], sum(shares[2:], shares[1])


def situations(ledger: Ledger, rows: np.ndarray) -> Iterator[tuple[int, Situation]]:
    """Each of these bookings, which are in order, with what was known on the eve of it."""
    market = None
    for row in rows:
        if market is None or market.day != ledger.day[row]:
            market = Market(ledger, ledger.day[row])
        yield row, Situation(market, ledger.buyers[ledger.buyer[row]])


def _root_share(counts: np.ndarray, doubt: float = 1.0) -> np.ndarray:
    """`doubt` keeps one booking from counting as a habit."""
    return np.sqrt(counts / (counts.sum() + doubt))


def _reciprocal_rank(counts: np.ndarray) -> np.ndarray:
    used, ranks = np.flatnonzero(counts), np.zeros(len(counts))
    ranks[used] = 1 / np.searchsorted(np.sort(-counts[used]), -counts[used], side="right")
    return ranks


def _nearness(kilometres: np.ndarray, scale: float) -> np.ndarray:
    return scale / (scale + kilometres)
