"""Reading the log of clicks as the learner's lessons."""

from collections.abc import Iterator

from django.core.cache import caches
from django.db import connection
from django.db.models import Count, Max, QuerySet, Sum

from etourism.search.snapshot import Catalogue
from etourism.visitors.models import Click, Visitor
from waypost.core.tokens import digest
from waypost.learning.trips.signals import HISTORY, Lesson, Signal, group_of, lessons

REWARDS: dict[str, float] = {
    Click.Kind.CLICK: 1.0,
    Click.Kind.ARRIVAL: 1.0,
    Click.Kind.WISH: 2.0,
    Click.Kind.REQUEST: 4.0,
    Click.Kind.BOOKING: 8.0,
    Click.Kind.DISMISSAL: -1.0,
}


def newest_click_id() -> int:
    # Every page runs this, and the ORM takes longer to write the query than the database to answer it.
    with connection.cursor() as cursor:
        cursor.execute("SELECT MAX(id) FROM etourism_click")
        return cursor.fetchone()[0] or 0


def log_mark(until: int) -> str:
    """Changes if the log up to that click does: by a deletion, a sign-in, or a commit that came late."""
    totals = Click.log.filter(pk__lte=until).aggregate(Count("pk"), Sum("visitor"), Max("stored_at"))
    return f"{until}-{digest(totals)}" if totals["pk__count"] else ""


def lessons_between(catalogue: Catalogue, after: int, until: int) -> Iterator[Lesson]:
    """The clicks with ids in (after, until], in time order, each with all that its visitor did before."""
    clicks = Click.log.filter(pk__lte=until)
    if after:
        clicks = clicks.filter(visitor__in=clicks.filter(pk__gt=after).values("visitor"))
    return (lesson for click_id, lesson in _read(catalogue, clicks) if click_id > after)


def history_of(catalogue: Catalogue, visitor: Visitor) -> list[Signal]:
    key = f"trips:history:{catalogue.mark}:{visitor.pk}:{visitor.revision}"
    history = caches["local"].get(key)
    if history is None:
        latest = Click.log.filter(visitor=visitor).order_by("-pk").values("pk")[: 4 * HISTORY]
        history = [tuple(signal) for _, (signal, _) in _read(catalogue, Click.log.filter(pk__in=latest))]
        caches["local"].set(key, history, 60)
    return [Signal(*fields) for fields in history[-HISTORY:]]


def _read(catalogue: Catalogue, clicks: QuerySet[Click]) -> Iterator[tuple[int, Lesson]]:
    fields = "visitor", "trip", "time", "kind", "is_shared", "group", "visitor__age", "visitor__gender"
    rows = clicks.order_by("time", "pk").values_list("pk", *fields, "served_list__trip_ids").iterator(5000)
    click_id = 0

    def signals() -> Iterator[tuple[int, Signal]]:
        nonlocal click_id
        for click_id, visitor_id, trip_id, time, kind, is_shared, group, age, gender, shown in rows:  # noqa: B007
            # A trip that is newer than this process's catalogue is learned when that is reloaded.
            if (place := catalogue.place_of.get(trip_id)) is not None:
                group = group_of(age, gender) if group is None else group
                listed = catalogue.places(shown) if shown and trip_id in shown else ()
                yield visitor_id, Signal(place, time.timestamp(), group, listed, REWARDS[kind], is_shared)

    return ((click_id, lesson) for lesson in lessons(signals()))
