"""A simulated market, by rules that the estimator does not share.

Single buyers arrive week by week. Each wants some weeks on one of a few neighbouring faces, has a private
limit for each, and takes the best bargain that is free, or nothing. Some renew. Reps give way on price when
a start is near. Good faces are both dearer and asked for more often, and every face's appeal drifts.
There is no demand curve here, and no month but the rate card's.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from waypost.learning.media.ledger import Faces
from waypost.learning.yields.books import MONTHS_AHEAD, MONTHS_BACK, History, Sales

OPENING = date(2021, 1, 4)
WEEKS = 5 * 52 + 1
SPARE_WEEKS = 130
LAST_MINUTE_WEEKS, LAST_MINUTE_PRICE = 2, 0.85


def day_of(week: int) -> date:
    return OPENING + timedelta(weeks=week)


def month_of(day: date) -> int:
    return (day.year - OPENING.year) * 12 + day.month - 1


MONTH_OF_WEEK = [month_of(day_of(week) + timedelta(days=3)) for week in range(WEEKS + SPARE_WEEKS)]


@dataclass(frozen=True)
class Shape:
    faces: int = 400
    enquiries: float = 1.3
    """For each slot, a month."""
    choices: int = 2
    """How many of the operator's faces a buyer weighs."""
    spread: float = 0.35
    """Of the log of buyers' limits."""
    unevenness: float = 0.35
    """Of the log of how often faces are asked for."""
    season: float = 0.25
    notice_weeks: float = 8
    terms: tuple[int, ...] = (4, 4, 8, 12)
    renewing: float = 0.25
    screens: float = 0
    """The share of faces that have six slots."""
    knows_audience: bool = True


class Enquiry(NamedTuple):
    buyer: int
    start: int
    weeks: int
    faces: list[int]
    limits: list[float]
    renewals: int


class World:
    """The faces and everyone who will ever ask for them, so that each rate card meets the same buyers."""

    def __init__(self, shape: Shape, seed: int) -> None:
        random, count = np.random.default_rng(seed), shape.faces
        area = random.integers(10, size=count)
        points = (
            np.array([40, -80]) + random.normal(0, 0.1, (10, 2))[area] + random.normal(0, 0.01, (count, 2))
        )
        merit = random.normal(size=count)
        self.worth = 250 * np.exp(0.5 * merit)
        self.slots = np.where(random.random(count) < shape.screens, 6, 1)
        fame = 0.6 * merit + 0.5 * random.normal(size=10)[area] + 0.6 * random.normal(size=count)
        self.fame = shape.unevenness * fame
        self.season = shape.season * np.sin(
            2 * np.pi * (np.arange(MONTH_OF_WEEK[-1] + 1) / 12 + random.random())
        )
        audience = 20_000 * np.exp(0.6 * merit + random.normal(0, 0.35, count))
        audience *= 1 if shape.knows_audience else np.nan
        labels = [[f"{seed}-{row}", str(area[row]), str(self.slots[row]), "", "", ""] for row in range(count)]
        self.faces = Faces(np.array(labels), self.slots, points, audience * self.slots)

        nearest = KDTree(points).query(points, 10)[1]
        drift = random.normal(0, 0.006, (WEEKS, count)).cumsum(axis=0)
        pull = self.slots * np.exp(self.fame)
        self.enquiries: list[list[Enquiry]] = []
        for week in range(WEEKS):
            many = random.poisson(shape.enquiries * self.slots.sum() * 12 / 52 * np.exp(shape.season))
            start = week + 1 + random.gamma(1.5, shape.notice_weeks / 1.5, many).astype(int).clip(max=52)
            is_in_season = random.random(many) < np.exp(
                self.season[np.take(MONTH_OF_WEEK, start)] - shape.season
            )
            first = random.choice(count, many, p=pull / pull.sum())
            others = 1 + random.random((many, 9)).argsort(axis=1)[:, : shape.choices - 1]
            faces = np.column_stack([first, nearest[first[:, None], others]])
            means = random.normal(0, 0.8 * shape.spread, (many, 1))
            taste = random.normal(0, 0.6 * shape.spread, faces.shape)
            columns = (
                area[first] * 40 + random.integers(40, size=many),
                start,
                random.choice(shape.terms, many),
                faces,
                self.worth[faces] * np.exp(means + taste + drift[week][faces]),
                random.geometric(1 - shape.renewing, many) - 1,
            )
            rows = zip(*(column[is_in_season].tolist() for column in columns), strict=True)
            self.enquiries.append([Enquiry(*row) for row in rows])

    def card(self, level: float, by_fame: float, by_season: float) -> np.ndarray:
        """(faces, months) of rates a week, from what only the simulation knows."""
        return self.worth[:, None] * np.exp(level + by_fame * self.fame[:, None] + by_season * self.season)


class Trading:
    """One operator's years in a world. `rates` may be changed between calls of `until`."""

    def __init__(self, world: World, card: np.ndarray) -> None:
        self.world, self.card, self.rates, self.week = world, card, card.copy(), 0
        self._mid_month: dict[int, np.ndarray] = {}
        self.earned = np.zeros(WEEKS + SPARE_WEEKS)
        self._taken = [[0] * slots for slots in world.slots]  # a bit for each week
        self._renewals: dict[int, list[Enquiry]] = defaultdict(list)
        self._sales: list[tuple[int, ...]] = []

    def until(self, last: int) -> "Trading":
        totals = np.pad(self.rates[:, MONTH_OF_WEEK].cumsum(axis=1), ((0, 0), (1, 0))).tolist()
        rates = self.rates.copy()
        for week in range(self.week, last):
            if day_of(week).day <= 15:
                self._mid_month[month_of(day_of(week))] = rates
            for enquiry in self._renewals.pop(week, []) + self.world.enquiries[week]:
                self._answer(enquiry, week, totals)
        self.week = last
        return self

    def _answer(self, enquiry: Enquiry, week: int, totals: list[list[float]]) -> None:
        buyer, wanted, weeks, faces, limits, renewals = enquiry
        offers = []
        for face, limit in zip(faces, limits, strict=True):
            for start in range(wanted, wanted + 3):  # a buyer will wait two weeks
                span = (1 << weeks) - 1 << start
                free = [slot for slot, taken in enumerate(self._taken[face]) if not taken & span]
                if free:
                    price = (totals[face][start + weeks] - totals[face][start]) / weeks
                    if price > limit and start - week <= LAST_MINUTE_WEEKS:
                        price *= LAST_MINUTE_PRICE
                    if price <= limit:
                        offers.append((limit / price, face, free[0], span, start, price, limit))
                    break
        if offers:
            _, face, slot, span, start, price, limit = max(offers)
            self._taken[face][slot] |= span
            self.earned[start : start + weeks] += price
            self._sales.append((face, buyer, week, start, weeks))
            if renewals:
                again = Enquiry(buyer, start + weeks, weeks, [face], [limit], renewals - 1)
                self._renewals[max(start + weeks - 6, week + 1)].append(again)

    def history(self, imported_before: int) -> History:
        """What Waypost would hold. Sales before that week came in a file, without their dates."""
        face, buyer, week, start, weeks = np.array(self._sales).T
        opening = OPENING.toordinal()
        sales = Sales(
            face=face,
            buyer=buyer,
            booked=opening + 7 * np.maximum(week, imported_before - 1) + 3,
            is_dated=week >= imported_before,
            start=opening + 7 * start,
            end=opening + 7 * (start + weeks) - 1,
            share=1 / self.world.slots[face],
        )
        now, rates = month_of(day_of(self.week)), []
        for month in range(now - MONTHS_BACK, now + 1):
            then = self.rates if month == now else self._mid_month.get(month, self.card)
            coming = np.arange(month, month + MONTHS_AHEAD + 1).clip(min=0)
            # The card's seasons are on top of its rates, as Waypost's are.
            rates.append(self.card[:, :1] * then[:, coming] / self.card[:, coming])
        return History(day_of(self.week), self.world.faces, sales, np.array(rates))

    def set_rate(self, face: int, month: date, multiple: float, *, runs_on: bool) -> None:
        column = month_of(month)
        multiple *= self.rates[face, column] / self.card[face, column]
        months = slice(column, None if runs_on else column + 1)
        self.rates[face, months] = self.card[face, months] * multiple
