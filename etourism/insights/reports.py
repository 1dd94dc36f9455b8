"""Views, clicks, requests, bookings and revenue: by trip, by list and by position."""

from collections import defaultdict
from dataclasses import astuple, dataclass
from datetime import date, datetime, time
from decimal import Decimal
from operator import add
from typing import Any

import numpy as np
from django.db.models import Count, F, QuerySet, Sum

from etourism.bookings.models import Booking, sales
from etourism.insights.models import DailyViews
from etourism.visitors.models import Click
from waypost.core.models import Installation

ORDERS = ("clicks", "views", "requests", "click_percent", "bookings", "revenue")


@dataclass
class Funnel:
    views: int = 0
    clicks: int = 0
    requests: int = 0
    bookings: int = 0
    revenue: Decimal = Decimal(0)

    def __add__(self, other: "Funnel") -> "Funnel":
        return Funnel(*map(add, astuple(self), astuple(other)))

    @classmethod
    def of_row(cls, row: np.ndarray) -> "Funnel":
        """From a row of `Traffic.by_trip`, or a sum of them."""
        _, views, clicks, requests, bookings, thousandths = row.tolist()
        return cls(views, clicks, requests, bookings, Decimal(thousandths).scaleb(-3))

    @property
    def click_percent(self) -> float | None:
        return 100 * self.clicks / self.views if self.views else None


@dataclass(frozen=True)
class Traffic:
    by_trip: np.ndarray
    """(trips, 6): each one's id, views, clicks, requests, bookings and thousandths of revenue."""
    by_position: dict[tuple[str, int], Funnel]

    @property
    def total(self) -> Funnel:
        return Funnel.of_row(self.by_trip.sum(axis=0))

    def ranked(self, order: str) -> np.ndarray:
        """The rows of `by_trip`, highest first by one of `ORDERS`."""
        _, views, clicks, requests, bookings, revenue = self.by_trip.T
        figures = clicks, views, requests, clicks / np.maximum(views, 1), bookings, revenue
        return self.by_trip[np.argsort(-figures[ORDERS.index(order)], kind="stable")]


def count_traffic(since: date) -> Traffic:
    rows = [
        (trip_id, each.views, each.clicks, each.requests, each.bookings, round(each.revenue * 1000))
        for trip_id, each in funnel_by_trip(since).items()
    ]
    return Traffic(np.array(sorted(rows), dtype=np.int64).reshape(-1, 6), funnel_by_position(since))


def funnel_by_trip(since: date) -> dict[int, Funnel]:
    """A page that showed a trip twice is one view. Imported clicks had no list, and are left out."""
    views, clicks, bookings = _records(since)
    return _funnels(
        views.values_list("trip").annotate(count=Sum(F("views") - F("repeats"))),
        clicks.values_list("trip").annotate(Count("pk")),
        bookings.values_list("trip").annotate(**sales()),
    )


def funnel_by_position(since: date, trip_id: int | None = None) -> dict[tuple[str, int], Funnel]:
    views, clicks, bookings = (each.filter(trip=trip_id) if trip_id else each for each in _records(since))
    return _funnels(
        views.values_list("placement", "position").annotate(Sum("views")),
        clicks.values_list("served_list__placement", "position").annotate(Count("pk")),
        bookings.exclude(position=None).values_list("placement", "position").annotate(**sales()),
    )


def funnel_by_list(by_position: dict[tuple[str, int], Funnel]) -> dict[str, Funnel]:
    lists: dict[str, Funnel] = defaultdict(Funnel)
    for (placement, _), funnel in by_position.items():
        lists[placement] += funnel
    return dict(lists)


def _records(since: date) -> tuple[QuerySet[Any], QuerySet[Any], QuerySet[Any]]:
    start = datetime.combine(since, time.min, Installation.current().zone)
    return (
        DailyViews.objects.filter(day__gte=since),
        Click.objects.filter(time__gte=start, position__isnull=False),
        Booking.objects.placed().filter(created_at__gte=start).order_by(),
    )


def _funnels(views: Any, clicks: Any, bookings: Any) -> dict[Any, Funnel]:
    """Each argument is rows of a key, in one column or more, and then its stages' figures."""
    funnels: dict[Any, Funnel] = defaultdict(Funnel)
    for stages, rows in ((["views"], views), (["clicks"], clicks), (list(sales()), bookings)):
        for row in rows:
            key, figures = row[: -len(stages)], row[-len(stages) :]
            vars(funnels[key[0] if len(key) == 1 else key]).update(zip(stages, figures, strict=True))
    return dict(funnels)
