"""Counting what was shown, and what was looked for in vain."""

from collections import Counter
from datetime import date, datetime
from itertools import groupby

from django.db import connection, transaction
from django.db.models import Max, Min, OuterRef, QuerySet, Subquery, Sum

from etourism.catalogue.models import Trip
from etourism.visitors.models import FailedSearch, ServedList
from waypost.core.models import Installation

BATCH = 2000
Place = tuple[date, int, str, int]


def failed_searches() -> QuerySet[FailedSearch]:
    """One for each text, with everyone's `times` and the `latest` of them; the commonest first."""
    alike = FailedSearch.objects.filter(text=OuterRef("text")).values("text")
    firsts = FailedSearch.objects.values("text").annotate(first=Min("pk")).values("first")
    return (
        FailedSearch.objects.filter(pk__in=firsts)
        .annotate(
            times=Subquery(alike.annotate(times=Sum("count")).values("times")),
            latest=Subquery(alike.annotate(latest=Max("last_at")).values("latest")),
        )
        .order_by("-times", "text")
    )


def tally_lists() -> int:
    """Add the lists served since the last time to the daily counts, a short transaction at a time."""
    total = 0
    while count := _tally_batch():
        total += count
    return total


@transaction.atomic
def _tally_batch() -> int:
    # Locking in id order makes a second tally wait here, and then find these lists done.
    untallied = ServedList.objects.filter(is_tallied=False).order_by("pk")
    lists = list(untallied.select_for_update(no_key=True)[:BATCH])
    if len(lists) == BATCH and lists[-1].placement == ServedList.Placement.MAIN:
        lists.pop()  # its box is in the next batch
    zone = Installation.current().zone
    views: Counter[Place] = Counter()
    repeats: Counter[Place] = Counter()
    for (_, served_at), page in groupby(sorted(lists, key=_page_view), _page_view):
        seen = set()
        for served in page:
            for position, trip_id in enumerate(served.trip_ids, 1):
                place = served_at.astimezone(zone).date(), trip_id, served.placement, position
                views[place] += 1
                repeats[place] += trip_id in seen
                seen.add(trip_id)
    _add(views, repeats)
    ServedList.objects.filter(pk__in=[served.pk for served in lists]).update(is_tallied=True)
    return len(lists)


def _page_view(served: ServedList) -> tuple[int, datetime]:
    return served.visitor_id, served.served_at


def _add(views: Counter[Place], repeats: Counter[Place]) -> None:
    trip_ids = set(Trip.objects.values_list("pk", flat=True))
    rows = [(*place, count, repeats[place]) for place, count in views.items() if place[1] in trip_ids]
    # The ORM's upsert can replace a count, but not add to it.
    with connection.cursor() as cursor:
        cursor.executemany(
            "INSERT INTO etourism_dailyviews AS daily (day, trip_id, placement, position, views, repeats)"
            " VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT (day, trip_id, placement, position)"
            " DO UPDATE SET views = daily.views + excluded.views, repeats = daily.repeats + excluded.repeats",
            rows,
        )
