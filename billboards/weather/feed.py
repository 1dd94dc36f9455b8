"""Keeping each area's forecast current, with no more requests than the service's terms allow."""

import random
import time
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from billboards.audience.models import FeedHour, area_key
from billboards.inventory.models import Change, Face
from billboards.occupancy.models import Flight
from billboards.rules.models import Trigger
from billboards.weather.models import WeatherArea, WeatherFeed
from billboards.weather.places import wanted_areas
from waypost.core.models import Installation
from waypost.jobs.models import ModelVersion

if TYPE_CHECKING:
    from billboards.weather.met_norway import Answer, Failure, Hour

AREAS_A_RUN, SECONDS_APART = 20, 0.5
SOONEST, LATEST = timedelta(minutes=30), timedelta(days=1)
SPREAD = timedelta(minutes=10)
"""Up to so much is added to each wait at random, so that requests do not bunch."""
FIRST_RETRY, MOST_DOUBLINGS = timedelta(minutes=10), 5
KEPT = timedelta(weeks=72)
"""Past hours teach the audience model what weather does, as far back as it is trained and tested."""
DEPRECATED = "MET Norway will soon withdraw this version of its service (203). Upgrade Waypost."


@transaction.atomic
def configure(feed: WeatherFeed) -> None:
    """Save the settings. Turning the feed off drops its coming hours, which would otherwise grow stale."""
    stored = WeatherFeed.objects.select_for_update().first() or WeatherFeed()
    # Another contact may lift a refusal, but saving again is no way round one.
    feed.paused_until = stored.paused_until if feed.contact == stored.contact else None
    feed.save()
    if not feed.is_on:
        _forget(list(WeatherArea.objects.values_list("key", flat=True)))
    elif feed.contact != stored.contact:
        WeatherArea.objects.filter(failures__gt=0).update(due_at=timezone.now())


def is_due() -> bool:
    feed = WeatherFeed.current()
    return feed.is_running and (_due(feed).exists() or any(_differences()))


def refresh() -> dict[str, int]:
    """Ask for the areas that are due, one at a time. A failure ends the run, and changes no forecast."""
    from billboards.weather.met_norway import Failure, fetch

    _follow_the_faces()
    done = {"asked": 0, "hours_changed": 0}
    while done["asked"] < AREAS_A_RUN and (claimed := _claim()):
        feed, area = claimed
        assert area.latitude is not None
        assert area.longitude is not None
        time.sleep(SECONDS_APART * bool(done["asked"]))
        done["asked"] += 1
        try:
            answer = fetch(area.latitude, area.longitude, _identity(feed), area.last_modified)
        except Failure as failure:
            _record_failure(area, failure)
            break
        done["hours_changed"] += _record(area, answer)
    return done


def _identity(feed: WeatherFeed) -> str:
    host = urlsplit(Installation.current().public_address).hostname or ""
    return " ".join(filter(None, ("Waypost", host.encode("idna").decode(), feed.contact)))


def _due(feed: WeatherFeed) -> QuerySet[WeatherArea]:
    now = timezone.now()
    if not feed.is_running or (feed.paused_until and feed.paused_until > now):
        return WeatherArea.objects.none()
    return WeatherArea.objects.filter(due_at__lte=now).order_by("due_at", "pk")


def _locked_feed() -> WeatherFeed:
    """Every write holds this lock, so none can follow the feed's being turned off."""
    return WeatherFeed.objects.select_for_update().first() or WeatherFeed()


@transaction.atomic
def _claim() -> tuple[WeatherFeed, WeatherArea] | None:
    """The area is put off first, so that neither a second worker nor a crash asks for it again at once."""
    feed = _locked_feed()
    if not (area := _due(feed).first()):
        return None
    WeatherArea.objects.filter(pk=area.pk).update(due_at=timezone.now() + FIRST_RETRY)
    return feed, area


def _differences() -> tuple[list[str], list[WeatherArea]]:
    """The keys of the stored areas that are gone or have moved, and the areas to store."""

    def place(area: WeatherArea) -> tuple:
        return area.key, area.latitude, area.longitude, area.latitude is None and area.problem

    stored, wanted = (
        {place(area): area for area in areas} for areas in (WeatherArea.objects.all(), wanted_areas())
    )
    return (
        [area.key for at, area in stored.items() if at not in wanted],
        [area for at, area in wanted.items() if at not in stored],
    )


@transaction.atomic
def _follow_the_faces() -> None:
    if not _locked_feed().is_running:
        return
    gone, new = _differences()
    for area in new:
        area.due_at = None if area.latitude is None else timezone.now()
    # An area whose middle has moved keeps its hours until the new ones arrive.
    moved = {area.key for area in new if area.due_at}
    _forget(set(gone) - moved)
    WeatherArea.objects.filter(key__in=gone).delete()
    WeatherArea.objects.bulk_create(new)


def _forget(keys: Collection[str]) -> None:
    WeatherArea.objects.filter(key__in=keys).delete()
    if FeedHour.objects.filter(area__in=keys, time__gt=timezone.now()).delete()[0]:
        _touch(keys)


@transaction.atomic
def _record(area: WeatherArea, answer: "Answer") -> int:
    _locked_feed()
    now = timezone.now()
    is_deprecated = answer.is_deprecated or (not answer.hours and area.problem == DEPRECATED)
    is_wanted = WeatherArea.objects.filter(pk=area.pk).update(
        due_at=_no_sooner(answer.expires, SOONEST),
        last_modified=answer.last_modified,
        checked_at=now,
        reaches=max(answer.hours, default=area.reaches),
        failures=0,
        problem=DEPRECATED if is_deprecated else "",
    )
    return _store(area.key, answer.hours, now) if is_wanted and answer.hours else 0


def _store(key: str, hours: "dict[datetime, Hour]", now: datetime) -> int:
    """An hour that has begun keeps its forecast, since plays were promised by it."""
    own, this_hour = FeedHour.objects.filter(area=key), now.replace(minute=0, second=0, microsecond=0)
    rows = own.filter(time__gte=this_hour).values_list("time", "weather", "temperature")
    stored = {start: tuple(values) for start, *values in rows}
    changed = [
        FeedHour(area=key, time=start, known_at=now, **hour._asdict())
        for start, hour in hours.items()
        if stored.get(start) != hour and (start > now or (start == this_hour and start not in stored))
    ]
    FeedHour.objects.bulk_create(
        changed,
        update_conflicts=True,
        unique_fields=["area", "time"],
        update_fields=["weather", "temperature", "known_at"],
    )
    own.filter(time__lt=now - KEPT).delete()
    if changed:
        _touch([key])
    return len(changed)


def _touch(keys: Collection[str]) -> None:
    """Only a trigger changes what may play. Other screens are planned again if a model is live."""
    areas = Face.objects.screens().values_list("area", flat=True).order_by().distinct()
    screens = Face.objects.screens().filter(area__in=[each for each in areas if area_key(each) in keys])
    triggered = Flight.objects.filter(
        Q(reservation__end=None) | Q(reservation__end__gte=timezone.now().date() - timedelta(days=2)),
        campaign__in=Trigger.objects.values("campaign"),
    )
    if ModelVersion.objects.filter(learner="audience", is_live=True).exists():
        screens.touch(Change.FORECAST)
    screens.filter(pk__in=triggered.values("reservation__face")).touch(Change.PLAYOUT)


@transaction.atomic
def _record_failure(area: WeatherArea, failure: "Failure") -> None:
    from billboards.weather.met_norway import Forbidden, Throttled

    _locked_feed()
    wait = LATEST if isinstance(failure, Forbidden) else FIRST_RETRY * 2 ** min(area.failures, MOST_DOUBLINGS)
    retry = _no_sooner(failure.until if isinstance(failure, Throttled) else None, wait)
    is_refusal = isinstance(failure, Forbidden | Throttled)
    WeatherArea.objects.filter(pk=area.pk).update(
        # After a refusal the same area is asked for first, so that its count lengthens the next pause.
        due_at=area.due_at if is_refusal else retry,
        failures=area.failures + 1,
        problem=str(failure),
    )
    if is_refusal:
        WeatherFeed.objects.update(paused_until=retry)


def _no_sooner(asked: datetime | None, least: timedelta) -> datetime:
    now = timezone.now()
    return max(now + least, min(asked or now, now + LATEST)) + SPREAD * random.random()
