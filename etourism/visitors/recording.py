"""Writing down what a visitor does."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from etourism.catalogue.models import Trip
from etourism.visitors.consent import may_learn
from etourism.visitors.models import Click, FailedSearch, ServedList, Visitor
from waypost.core.limits import within_limit

MOST_KEPT = {"wishes": 200, "recently_seen": 12, "dismissed": 500}
SHARED_A_DAY = 10
"""For one trip from one address. Whoever clears their cookies to click again then teaches only themselves."""


@contextmanager
def changing(visitor: Visitor) -> Iterator[None]:
    """Lock and reread the visitor, so that two tabs do not undo each other; save them at the end."""
    with transaction.atomic():
        visitor.refresh_from_db(from_queryset=Visitor.objects.select_for_update())
        yield
        visitor.revision += 1
        visitor.save()


def record_view(visitor: Visitor, trip: Trip, list_id: int | None, address: str) -> None:
    """A trip's page was opened. That is a click if it names a list that showed the trip to this visitor.

    Otherwise a shared link or a search engine chose the trip, so it teaches only their own lists.
    """
    with changing(visitor):
        if not may_learn(visitor.consent):  # turned off in another tab, since this page began
            return
        _note(visitor.recently_seen, trip, MOST_KEPT["recently_seen"])
        served = ServedList.objects.filter(pk=list_id, visitor=visitor).first() if list_id else None
        if served and trip.pk in served.trip_ids:
            if not served.clicks.filter(trip=trip).exists():
                _log(visitor, trip, Click.Kind.CLICK, served, address)
        elif not trip.is_hidden and not Click.log.filter(visitor=visitor, trip=trip).exists():
            _log_privately(visitor, trip, Click.Kind.ARRIVAL)


def record_arrival(visitor: Visitor, trip: Trip, source: str) -> None:
    """An advertisement chose this trip, not the visitor, so it teaches only their own lists."""
    with changing(visitor):
        if not may_learn(visitor.consent):
            return
        visitor.source = source[:100]
        _log_privately(visitor, trip, Click.Kind.ARRIVAL)
        _arrivals(visitor, trip).update(source=visitor.source)


def source_for(visitor: Visitor, trip: Trip) -> str:
    """What brought them to this trip; failing that, what last brought them to the site."""
    return _arrivals(visitor, trip).values_list("source", flat=True).first() or visitor.source


def _arrivals(visitor: Visitor, trip: Trip) -> QuerySet[Click]:
    return Click.log.filter(visitor=visitor, trip=trip, kind=Click.Kind.ARRIVAL)


def record_request(visitor: Visitor, trip: Trip, address: str) -> None:
    with changing(visitor):
        if may_learn(visitor.consent):
            _log_once(visitor, trip, Click.Kind.REQUEST, address)


def record_booking(visitor: Visitor, trip: Trip, email: str) -> None:
    """A payment or a member of staff confirms it, so the traveller's address stands for the browser's."""
    with changing(visitor):
        if may_learn(visitor.consent):
            _log_once(visitor, trip, Click.Kind.BOOKING, email)


def set_wish(visitor: Visitor, trip: Trip, *, wished: bool, address: str, learn: bool) -> None:
    with changing(visitor):
        _note(visitor.wishes, trip, MOST_KEPT["wishes"], present=wished)
        if not wished:
            Click.log.filter(visitor=visitor, trip=trip, kind=Click.Kind.WISH).delete()
        elif learn and may_learn(visitor.consent):
            _log_once(visitor, trip, Click.Kind.WISH, address)


def set_dismissed(visitor: Visitor, trip: Trip, *, dismissed: bool, learn: bool) -> None:
    with changing(visitor):
        _note(visitor.dismissed, trip, MOST_KEPT["dismissed"], present=dismissed)
        if not dismissed:
            Click.log.filter(visitor=visitor, trip=trip, kind=Click.Kind.DISMISSAL).delete()
        elif learn and may_learn(visitor.consent):
            _log_privately(visitor, trip, Click.Kind.DISMISSAL)


def record_failed_search(visitor: Visitor, text: str) -> None:
    search, _ = FailedSearch.objects.get_or_create(visitor=visitor, text=text.lower()[:100])
    FailedSearch.objects.filter(pk=search.pk).update(count=F("count") + 1, last_at=timezone.now())


def last_click(visitor: Visitor, trip: Trip) -> Click | None:
    """The click that led to a wish or a request."""
    return (
        Click.objects.filter(visitor=visitor, trip=trip).select_related("served_list").order_by("pk").last()
    )


def _note(trip_ids: list[int], trip: Trip, most: int, *, present: bool = True) -> None:
    trip_ids[:] = ([each for each in trip_ids if each != trip.pk] + [trip.pk] * present)[-most:]


def _log_once(visitor: Visitor, trip: Trip, kind: Click.Kind, address: str) -> None:
    if not Click.log.filter(visitor=visitor, trip=trip, kind=kind).exists():
        click = last_click(visitor, trip)
        _log(visitor, trip, kind, click.served_list if click else None, address)


def _log_privately(visitor: Visitor, trip: Trip, kind: Click.Kind) -> None:
    if not Click.log.filter(visitor=visitor, trip=trip, kind=kind).exists():
        Click.log.create(visitor=visitor, trip=trip, kind=kind, is_shared=False)


def _log(visitor: Visitor, trip: Trip, kind: Click.Kind, served: ServedList | None, address: str) -> None:
    Click.log.create(
        visitor=visitor,
        trip=trip,
        kind=kind,
        served_list=served,
        position=served.trip_ids.index(trip.pk) + 1 if served else None,
        group=visitor.group,
        is_shared=within_limit(f"trip:{trip.pk}:{address}", SHARED_A_DAY, 86_400),
    )
