"""Views, clicks and requests: by trip and by position."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

import numpy as np
from django.db.models import Count, F, QuerySet, Sum

from etourism.bookings.models import Booking
from etourism.insights.models import DailyViews
from etourism.visitors.models import Click
from waypost.core.models import Installation

ORDERS = ("clicks", "views", "requests", "click_percent")


@dataclass
class Funnel:
    views: int = 0
    clicks: int = 0
    requests: int = 0

    @property
    def click_percent(self) -> float | None:
        return 100 * self.clicks / self.views if self.views else None


@dataclass(frozen=True)
class Traffic:
    by_trip: np.ndarray
    """(trips, 4): each one's id, views, clicks and requests."""
    by_position: dict[tuple[str, int], Funnel]

    @property
    def total(self) -> Funnel:
        return Funnel(*self.by_trip[:, 1:].sum(axis=0).tolist())

    def ranked(self, order: str) -> np.ndarray:
        """The rows of `by_trip`, highest first by one of `ORDERS`."""
        _, views, clicks, requests = self.by_trip.T
        figures = clicks, views, requests, clicks / np.maximum(views, 1)
        return self.by_trip[np.argsort(-figures[ORDERS.index(order)], kind="stable")]


def count_traffic(since: date) -> Traffic:
    rows = [
        (trip_id, each.views, each.clicks, each.requests) for trip_id, each in funnel_by_trip(since).items()
    ]
    return Traffic(np.array(sorted(rows), dtype=int).reshape(-1, 4), funnel_by_position(since))


def funnel_by_trip(since: date) -> dict[int, Funnel]:
    """A page that showed a trip twice is one view. Imported clicks had no list, and are left out."""
    views, clicks, requests = _records(since)
    return _funnels(
        views.values_list("trip").annotate(count=Sum(F("views") - F("repeats"))),
        clicks.values_list("trip").annotate(Count("pk")),
        requests.values_list("trip").annotate(Count("pk")),
    )


def funnel_by_position(since: date, trip_id: int | None = None) -> dict[tuple[str, int], Funnel]:
    views, clicks, requests = (each.filter(trip=trip_id) if trip_id else each for each in _records(since))
    return _funnels(
        views.values_list("placement", "position").annotate(Sum("views")),
        clicks.values_list("served_list__placement", "position").annotate(Count("pk")),
        requests.exclude(position=None).values_list("placement", "position").annotate(Count("pk")),
    )


def _records(since: date) -> tuple[QuerySet[Any], QuerySet[Any], QuerySet[Any]]:
    start = datetime.combine(since, time.min, Installation.current().zone)
    return (
        DailyViews.objects.filter(day__gte=since),
        Click.objects.filter(time__gte=start, position__isnull=False),
        Booking.objects.filter(created_at__gte=start).order_by(),
    )


def _funnels(views: Any, clicks: Any, requests: Any) -> dict[Any, Funnel]:
    """Each argument is rows of (key…, count)."""
    funnels: dict[Any, Funnel] = defaultdict(Funnel)
    for stage, rows in (("views", views), ("clicks", clicks), ("requests", requests)):
        for *key, count in rows:
            setattr(funnels[key[0] if len(key) == 1 else tuple(key)], stage, count)
    return dict(funnels)
