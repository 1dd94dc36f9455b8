"""The order book as it stood on today's date in each past month, so that nothing learns from its future.

Days are ordinals. Months are numbered from the first that is read, and `Books.now` is the present one.
"""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np
from dateutil.relativedelta import relativedelta

from waypost.learning.media.ledger import Faces

MONTHS_BACK, MONTHS_AHEAD = 36, 6
ENOUGH_DATED = 100


class Sales(NamedTuple):
    """A value for each sold line."""

    face: np.ndarray
    buyer: np.ndarray
    booked: np.ndarray
    """The day on which it was agreed or, where that is not known, entered."""
    is_dated: np.ndarray
    start: np.ndarray
    end: np.ndarray
    share: np.ndarray
    """Of the face, on each of its days."""


@dataclass(frozen=True, eq=False)
class History:
    today: date
    faces: Faces
    sales: Sales
    rates: np.ndarray
    """(months, faces, leads from 0): the card for each month, as it stood in the middle of each month from
    `MONTHS_BACK` ago, and last as it stands today. For any one length of time; NaN is price on request.

    Never the price that was paid. That is known only of what sold, and is cut for what was not selling.
    """
    demand: dict[date, np.ndarray] = field(default_factory=dict)
    """By the first day of a month: each face's share of demand, as the media learner saw it then."""


class Books:
    def __init__(self, history: History) -> None:
        self.history, self.now = history, MONTHS_BACK
        steps = range(-MONTHS_BACK, MONTHS_AHEAD + 3)
        self.months = [history.today + relativedelta(months=step, day=1) for step in steps]
        self._edges = np.array([month.toordinal() for month in self.months])
        self.days = np.array([(history.today + relativedelta(months=step)).toordinal() for step in steps])
        """The day in each month on which the book is read."""
        self.asked = np.log(np.where(history.rates > 0, history.rates, np.nan))
        self.booked = _booking_days(history.sales, history.today.toordinal())
        self.sold, self.ahead = self._tally()
        """Shares of the face. (faces, months) as sold by now, and (months, faces, lead) as sold by then."""

    @cached_property
    def first(self) -> int:
        """The month in which history begins in earnest. A few long contracts may be much older."""
        totals = self.sold[:, : self.now].sum(axis=0)
        is_busy = totals > totals[-12:].mean() / 3
        return int(is_busy.argmax()) if is_busy.any() else self.now

    def _tally(self) -> tuple[np.ndarray, np.ndarray]:
        sales, count = self.history.sales, len(self.history.faces)
        seen = self.days.searchsorted(self.booked)
        sold = np.zeros((count, len(self._edges) - 1))
        ahead = np.zeros((self.now + 1, count, MONTHS_AHEAD + 2))
        for month, (opens, closes) in enumerate(zip(self._edges, self._edges[1:], strict=False)):
            days = np.minimum(sales.end + 1, closes) - np.maximum(sales.start, opens)
            rows = np.flatnonzero(days > 0)
            faces, shares = sales.face[rows], sales.share[rows] * days[rows] / (closes - opens)
            sold[:, month] = np.bincount(faces, shares, count)
            for then in range(max(month - MONTHS_AHEAD - 1, 0), min(month, self.now) + 1):
                ahead[then, :, month - then] = np.bincount(faces, shares * (seen[rows] <= then), count)
        return sold.clip(max=1), ahead.clip(max=1)  # imported history may overlap


def _booking_days(sales: Sales, today: int) -> np.ndarray:
    """An undated line is given a usual notice, by lot.

    Taken as booked on their first day, such lines would teach that a month which is still empty at the
    last moment sells as well as any.
    """
    lots = np.random.default_rng(0).random(len(sales.start))
    if sales.is_dated.sum() >= ENOUGH_DATED:
        notice = np.quantile((sales.start - sales.booked)[sales.is_dated].clip(min=0), lots)
    else:
        # What starts n days from now, beside what usually starts, is the share booked with that much notice.
        edges = today + 1 + 30 * np.arange(-6, 13)
        starts = np.histogram(sales.start, edges)[0]
        booked_by = np.minimum.accumulate(np.append(1, starts[6:] / max(starts[:6].mean(), 1)))
        days = np.append(0, 15 + 30 * np.arange(12))
        notice = np.interp(lots, 1 - booked_by, days)
    assumed = np.minimum(sales.booked, sales.start - notice.astype(int))
    return np.where(sales.is_dated, sales.booked, assumed).clip(max=today)
