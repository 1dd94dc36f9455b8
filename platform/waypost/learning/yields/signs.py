"""What could be known of each face and coming month, on the day of a reading."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from waypost.learning.globe import unit_vectors
from waypost.learning.media.ledger import FACE_FIELDS, Buyer, Ledger, number_labels
from waypost.learning.media.market import Market
from waypost.learning.yields.books import MONTHS_AHEAD, Books
from waypost.learning.yields.hazards import log_demand_of

NEIGHBOURS = 8
LONG, SHORT = 12, 3
"""Half-lives of memory, in months."""
LEADS = np.arange(1, MONTHS_AHEAD + 1)


class Estate:
    """What all readings share."""

    def __init__(self, books: Books) -> None:
        self.books, self.faces = books, books.history.faces
        sales, order = books.history.sales, np.argsort(books.booked, kind="stable")
        columns = sales.buyer, sales.face, books.booked, sales.start, sales.end, sales.share
        buyers = [Buyer(str(row)) for row in range(sales.buyer.max(initial=0) + 1)]
        self.ledger = Ledger(self.faces, buyers, *(column[order] for column in columns))
        area, kind = (self.faces.groups[FACE_FIELDS.index(name)] for name in ("area", "kind"))
        self.group = number_labels((area * (kind.max(initial=0) + 1) + kind).astype(str))
        self.placed = np.flatnonzero(~np.isnan(self.faces.points).any(axis=1))
        self.nearest = None
        if len(self.placed) > NEIGHBOURS:
            points = unit_vectors(self.faces.points[self.placed])
            self.nearest = self.placed[KDTree(points).query(points, NEIGHBOURS + 1)[1]]

    def among_like(self, values: np.ndarray) -> np.ndarray:
        """The mean of the others of each face's kind in its area, drawn toward that of all."""
        sums, sizes = np.bincount(self.group, values), np.bincount(self.group)
        return (sums[self.group] - values + values.mean()) / sizes[self.group]

    def among_near(self, values: np.ndarray) -> np.ndarray:
        means = self.among_like(values)
        if self.nearest is not None:
            others = self.nearest != self.placed[:, None]
            means[self.placed] = np.average(values[self.nearest], axis=1, weights=others)
        return means


class Reading:
    """Arrays are (faces,) or (faces, leads), where a lead of 1 is the next month."""

    def __init__(self, estate: Estate, month: int) -> None:
        self.estate, self.books, self.month = estate, estate.books, month
        self.past = self.books.sold[:, self.books.first : month]
        self.ahead = self.books.ahead[month]
        self.unsold = 1 - self.ahead[:, LEADS]
        # Nothing says when a face was built, so its own history begins with its first sale.
        self.is_known = self.past.cumsum(axis=1) > 0

    @cached_property
    def occupancy(self) -> np.ndarray:
        """Over the last twelve whole months. It is the simple rule that the estimate must match."""
        return self.past[:, -12:].mean(axis=1)

    @cached_property
    def nearby(self) -> np.ndarray:
        return self.estate.among_near(self.occupancy)

    @cached_property
    def season(self) -> np.ndarray:
        """(leads,): how far the whole estate stood above its usual in those months of earlier years."""
        level = log_demand_of(self.past.mean(axis=0))
        above = [level[::-1][11 - lead :: 12] - level.mean() for lead in LEADS]
        return np.array([years.sum() / (len(years) + 0.5) for years in above])

    @cached_property
    def usual_rate(self) -> np.ndarray:
        """The log of the rate at which the face's history was made; NaN if it had none."""
        asked, months = self.books.asked, np.arange(self.books.first, self.month)
        earlier = np.mean([asked[(months - lead).clip(min=0), :, lead] for lead in LEADS[:3]], axis=0).T
        weights = self._fading(LONG) * ~np.isnan(earlier)
        with np.errstate(invalid="ignore"):
            return np.nansum(earlier * weights, axis=1) / weights.sum(axis=1)

    @cached_property
    def dearer(self) -> np.ndarray:
        """The log of the card's rate over `usual_rate`."""
        return np.nan_to_num(self.books.asked[self.month][:, LEADS] - self.usual_rate[:, None]).clip(-1, 1)

    @cached_property
    def pace(self) -> np.ndarray:
        """The log of how fast its free time was taken, over the usual. It tells full faces apart."""
        before = self.books.ahead[self.books.first : self.month, :, 1:-1]
        taken = self.books.ahead[self.books.first + 1 : self.month + 1, :, :-2] - before
        free = (1 - before) * self.is_known.T[:, :, None]
        taken = taken * self.is_known.T[:, :, None]
        usual = taken.sum(axis=1, keepdims=True) / (free.sum(axis=1, keepdims=True) + 1e-9)
        got, due = (self._fading(LONG) @ each.sum(axis=2) for each in (taken, free * usual))
        return np.log((got + 1) / (due + 1))

    @cached_property
    def following(self) -> np.ndarray:
        """The media learner's counts: each buyer's appetite, shared among the faces that it has booked."""
        market = Market(self.estate.ledger, self.books.days[self.month] + 1)
        links = market.faces_of_buyer
        wanted = market.appetite.repeat(links.sizes) * market.votes
        return _against_usual(np.bincount(links.others, wanted, len(self.past)) / self.estate.faces.slots)

    @cached_property
    def demand(self) -> np.ndarray:
        """Only as it was noted at the time: today's model has seen the sales that it would be foretelling."""
        noted = self.books.history.demand.get(self.books.months[self.month])
        return np.zeros(len(self.past)) if noted is None else _against_usual(noted)

    @cached_property
    def level(self) -> np.ndarray:
        """The log demand that the face's own history shows."""
        return log_demand_of(self._occupancy(LONG))

    @cached_property
    def lasting(self) -> np.ndarray:
        """(faces, terms) that tell of a face's demand in the long run. The second is `level`."""
        terms = [
            np.ones(len(self.level)),
            self.level,
            self.pace,
            log_demand_of(self.nearby),
            self.estate.among_like(self.level),
            self.estate.faces.slots > 1,
            ~self.is_known[:, -1],
        ]
        return np.stack(terms, axis=1, dtype=np.float32)

    @cached_property
    def standing(self) -> np.ndarray:
        """(faces, leads, terms): `lasting`, the media learner's view and the season."""
        by_face = [*self.lasting.T, self.following, self.demand]
        return _stacked([*(each[:, None] for each in by_face), self.season])

    @cached_property
    def terms(self) -> np.ndarray:
        """`standing`, then lead time, the latest months, the book and the rate."""
        before, within, after = (self.ahead[:, LEADS + step] for step in (-1, 0, 1))
        year_before = np.zeros_like(within)
        if self.past.shape[1] >= 12:
            year_before = self.past[:, LEADS - 12] - self.occupancy[:, None]
        is_screen = self.estate.faces.slots[:, None] > 1
        book = [
            *np.eye(len(LEADS)),
            self.level[:, None] / LEADS,
            log_demand_of(self._occupancy(SHORT))[:, None],
            *(each for share in (before, within, after) for each in (share, share * is_screen)),
            self.ahead[:, :1],
            year_before,
            self.dearer,
        ]
        return np.concatenate([self.standing, _stacked(book)], axis=2)

    def _fading(self, half_life: float) -> np.ndarray:
        return 0.5 ** (np.arange(self.past.shape[1])[::-1] / half_life)

    def _occupancy(self, half_life: float) -> np.ndarray:
        """With one more month at the estate's own."""
        weights = self._fading(half_life) * self.is_known
        return ((self.past * weights).sum(axis=1) + self.occupancy.mean()) / (weights.sum(axis=1) + 1)


def _stacked(columns: list[np.ndarray]) -> np.ndarray:
    return np.stack(np.broadcast_arrays(*columns), axis=2, dtype=np.float32)


def _against_usual(values: np.ndarray) -> np.ndarray:
    """0 for the mean face, and for one of which nothing is known."""
    usual = np.nansum(values) / max(np.isfinite(values).sum(), 1)
    return np.nan_to_num(np.log((values / usual + 0.25) / 1.25)) if usual else np.zeros(len(values))
