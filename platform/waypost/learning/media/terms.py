"""The counts in the default's linear term. Training and serving both take them from a `Market`."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from waypost.learning.media.ledger import Buyer, Ledger, name_words
from waypost.learning.media.market import HALF_YEAR, MONTH, WEEK, Market

LONGEST_HISTORY = 50
WALK, DRIVE = 0.7, 4.0  # kilometres
NAME_DOUBT = 8
"""It takes this many namesakes for their choices to count as much as everyone's."""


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
    "buyers_this_week": Term("trending", 0.1),
    "votes_lately": Term("trending", 0.1),
    "newcomers_this_week": Term("trending", 0.0),
    "newcomers_this_month": Term("trending", 0.1),
    "namesakes_share": Term("namesakes", 0.5),
    "namesakes_lift": Term("namesakes", 0.2),
}
"""Model files hold weights in this order, so a new term goes last."""
PRIOR_WEIGHTS = np.array([term.prior for term in TERMS.values()], np.float32)
ROWS = {name: row for row, name in enumerate(TERMS)}
FADING_ROWS = np.array([[ROWS[f"own_this_{span}"]] for span in ("week", "month", "half_year")])
HALF_LIVES = np.array([[WEEK], [MONTH], [HALF_YEAR]])

Terms = Iterator[tuple[str, np.ndarray]]


class Situation:
    """One buyer about to choose. Arrays have a value for each face unless they say otherwise."""

    def __init__(self, market: Market, buyer: Buyer) -> None:
        self.market, self.buyer = market, buyer
        self.row = market.ledger.buyer_rows.get(buyer.key, -1)
        self.own_rows = market.rows_of(self.row)
        self.own = market.by_face(self.own_rows)
        self.days_since = np.full(len(self.own), np.inf)
        np.minimum.at(self.days_since, market.face[self.own_rows], market.age[self.own_rows].astype(float))
        self.booked = booked = self.own.nonzero()[0]
        self.history = booked[self.days_since[booked].argsort(kind="stable")[:LONGEST_HISTORY]]
        """The faces that it booked, each once, the latest first."""
        self.novelty = 1 / (1 + len(self.own_rows))
        self._industry = market.ledger.industry_numbers.get(buyer.industry, -1)

    @property
    def industry(self) -> np.ndarray:
        return self.market.tally_of_industry(self._industry)[0]

    @cached_property
    def kilometres_from_door(self) -> np.ndarray:
        return self.market.faces.kilometres_from(np.array([self.buyer.point or (np.nan, np.nan)]))[0]

    @cached_property
    def kilometres_from_history(self) -> np.ndarray:
        """(history, faces)"""
        return self.market.faces.kilometres_from(self.market.faces.points[self.history])

    @cached_property
    def terms(self) -> np.ndarray:
        """(TERMS, faces). A term stays 0 where there is nothing to count."""
        table = _common_terms(self.market).copy()
        groups = [self._name_terms(), self._place_terms()]
        if self._industry >= 0:
            groups.append(self._industry_terms())
        if len(self.history):
            groups += self._own_terms(), self._together_terms()
            days = self.days_since[self.history]
            table[ROWS["own_recency_rank"], self.history] = 1 / (1 + days.searchsorted(days))
            table[FADING_ROWS, self.history] = 0.5 ** (days / HALF_LIVES)
        for group in groups:
            for name, values in group:
                table[ROWS[name]] = values
        return table

    def _own_terms(self) -> Terms:
        yield "booked_before", self.own > 0
        yield "own_bookings", np.log1p(self.own, dtype=np.float32)
        yield "own_share_lately", _root_share(self.market.by_face(self.own_rows, self.market.lately))
        yield from self._shares_by_group("own", self.own)

    def _industry_terms(self) -> Terms:
        """What the others in its industry booked."""
        market = self.market
        own = market.tally(self.own_rows[market.industry[self.own_rows] == self._industry])
        bookings, lately, first = np.maximum(market.tally_of_industry(self._industry) - own, 0)
        yield "industry_bookings", np.log1p(bookings, dtype=np.float32)
        yield "industry_share", _root_share(bookings)
        yield "industry_share_lately", _root_share(lately)
        yield "industry_rank", _reciprocal_rank(bookings.astype(np.intp))
        yield "industry_began_with", _root_share(first)
        yield "industry_uses", bookings > 0
        yield from self._shares_by_group("industry", bookings)

    def _together_terms(self) -> Terms:
        """A walk from its faces to their other buyers, and on to those buyers' faces."""
        market = self.market
        places, sizes = market.buyers_of_face.places(self.booked)
        leaving = np.sqrt(self.own[self.booked] / sizes).repeat(sizes)
        likeness = np.bincount(market.buyers_of_face.others[places], leaving)
        likeness[self.row] = 0
        buyers = likeness.nonzero()[0]
        places, sizes = market.faces_of_buyer.places(buyers)
        faces = market.faces_of_buyer.others[places]
        arriving = (likeness[buyers] / sizes).repeat(sizes) * (self.own[faces] == 0)
        together = np.bincount(faces, arriving, len(self.own))
        lately = np.bincount(faces, arriving * market.links_lately[places], len(self.own))
        yield "booked_together", _root_share(together, doubt=0.05)
        yield "booked_together_lately", _root_share(lately, doubt=0.05)
        yield "ever_booked_together", together > 0

    def _name_terms(self) -> Terms:
        """What others booked who have a word of its name, which often tells a chain, a trade or a town.

        The lift is naive Bayes, so a word such as "Ltd", whose bearers book as everyone does, says nothing.
        """
        market, links = self.market, self.market.faces_of_buyer
        bearers = market.ledger.buyers_by_word
        found = [bearers[word] for word in name_words(self.buyer.name) if word in bearers]
        if not found:
            return
        buyers, words = np.concatenate(found), np.arange(len(found)).repeat([*map(len, found)])
        counted = (buyers != self.row) & (links.sizes[buyers] > 0)
        words, (places, sizes) = words[counted], links.places(buyers[counted])
        cells = (words * len(self.own)).repeat(sizes) + links.others[places]
        votes = np.bincount(cells, market.votes[places], len(found) * len(self.own))
        votes = votes.reshape(len(found), len(self.own))
        yield "namesakes_share", np.sqrt(1 / (1 + np.bincount(words, minlength=len(found))) @ votes)
        yield "namesakes_lift", np.log1p(votes / (NAME_DOUBT * market.usual_share), dtype=np.float32).sum(0)

    def _place_terms(self) -> Terms:
        if not self.market.faces.are_placed:
            return
        if len(self.history):
            shares = (self.own[self.history] * self.novelty).astype(np.float32)
            yield "walk_from_own_faces", shares @ _nearness(self.kilometres_from_history, WALK)
            yield "drive_from_own_faces", shares @ _nearness(self.kilometres_from_history, DRIVE)
        yield "walk_from_door", _nearness(self.kilometres_from_door, WALK)
        yield "drive_from_door", _nearness(self.kilometres_from_door, DRIVE)

    def _shares_by_group(self, whose: str, bookings: np.ndarray) -> Terms:
        """How much of these bookings went to each face's area, and to faces of its format."""
        shares = {"area": np.zeros(1, np.float32), "format": np.zeros(1, np.float32)}
        for field, groups in self.market.faces.known_groups.items():
            share = _root_share(np.bincount(groups, bookings))
            share[0] = 0
            trait = "area" if field == "area" else "format"
            shares[trait] = shares[trait] + share.take(groups)
        return ((f"{whose}_{trait}", share) for trait, share in shares.items())


@lru_cache(maxsize=1)
def _common_terms(market: Market) -> np.ndarray:
    """(TERMS, faces), with those that are the same for every buyer filled in.

    Counts of bookings follow a few heavy buyers. Counts of buyers say more about where the next will go.
    """
    links, this_week = market.faces_of_buyer, 0.5 ** (market.age / WEEK)
    newcomers = market.by_face(market.is_first, market.lately)

    def by_link(weights: np.ndarray) -> np.ndarray:
        return np.bincount(links.others, weights, len(market.faces))

    counts = {
        "bookings": market.bookings,
        "buyers": market.buyers_of_face.sizes,
        "bookings_this_week": market.by_face(weights=this_week),
        "bookings_this_month": market.by_face(weights=market.lately),
        "first_bookings_lately": newcomers,
        "buyers_this_week": 2 * by_link(0.5 ** (links.ages / WEEK)),
        "votes_lately": 3 * by_link(market.votes * market.links_lately),
        "newcomers_this_week": 2 * market.by_face(market.is_first, this_week),
        "newcomers_this_month": 2 * newcomers,
    }
    table = np.zeros((len(TERMS), len(market.faces)), np.float32)
    for name, count in counts.items():
        table[ROWS[name]] = np.log1p(count)
    table[ROWS["reach"]] = market.faces.reach
    return table


def situations(ledger: Ledger, rows: Iterable[int]) -> Iterator[tuple[int, Situation]]:
    """Each of these bookings, which are in order, with what was known on the eve of it.

    A contract's lines follow one another, and share one situation.
    """
    for day, of_day in groupby(rows, ledger.day.__getitem__):
        market = Market(ledger, day)
        for buyer, lines in groupby(of_day, ledger.buyer.__getitem__):
            situation = Situation(market, ledger.buyers[buyer])
            yield from ((row, situation) for row in lines)


def _root_share(counts: np.ndarray, doubt: float = 1.0) -> np.ndarray:
    """`doubt` keeps one booking from counting as a habit."""
    return np.sqrt(counts / (counts.sum() + doubt), dtype=np.float32)


def _reciprocal_rank(counts: np.ndarray) -> np.ndarray:
    """Ties take the worse rank, and a face without bookings has none."""
    ranks = 1 / np.bincount(counts)[::-1].cumsum()[::-1]
    ranks[:1] = 0
    return ranks[counts]


def _nearness(kilometres: np.ndarray, scale: float) -> np.ndarray:
    return scale / (scale + kilometres)
