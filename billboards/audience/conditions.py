"""Telling Waypost about the weather and events ahead."""

from datetime import UTC, datetime, timedelta

from django.db import transaction

from billboards.audience.models import Condition, FeedHour, area_key
from billboards.inventory.models import Change, Face, FaceQuerySet
from waypost.errors import Refusal

HOUR = timedelta(hours=1)
LONGEST = timedelta(days=92)


@transaction.atomic
def announce(
    start: datetime,
    end: datetime,
    *,
    area: str = "",
    weather: str = "",
    temperature: float | None = None,
    event: str = "",
) -> int:
    """Set what is given for each hour that the time from `start` to `end` touches, and count those hours.

    What is left empty stays as it was, so a weather forecast does not erase an event.
    """
    given = {"weather": weather, "temperature": temperature, "event": event}
    given = {name: value for name, value in given.items() if value not in ("", None)}
    if not given:
        raise Refusal("Give the weather, a temperature or an event.")
    first = start.replace(minute=0, second=0, microsecond=0).astimezone(UTC)
    if end <= start:
        raise Refusal("The end must be after the start.")
    if end - start > LONGEST:
        raise Refusal(f"Enter at most {LONGEST.days} days at a time.")
    hours = -((first - end) // HOUR)
    Condition.objects.bulk_create(
        [Condition(time=first + hour * HOUR, area=area, **given) for hour in range(hours)],
        update_conflicts=True,
        unique_fields=["time", "area"],
        update_fields=[*given, "known_at"],
    )
    screens_under(area).touch(Change.PLAYOUT)
    return hours


def conditions_in_force(areas: set[str], span: tuple[datetime, datetime]) -> dict[str, dict[int, Condition]]:
    """By area key and Unix time. What an area's own leaves empty is taken from everywhere's, then the feed's.

    One has an id only if somebody entered something for its hour.
    """
    by_area: dict[str, dict[int, Condition]] = {area: {} for area in areas}
    fed = FeedHour.objects.filter(area__in=areas, time__range=span)
    for area, time, weather, degrees in fed.values_list("area", "time", "weather", "temperature"):
        by_area[area][int(time.timestamp())] = Condition(time=time, weather=weather, temperature=degrees)
    for row in Condition.objects.filter(time__range=span).order_by("area"):
        hour = int(row.time.timestamp())
        for area in areas & {area_key(row.area)} if row.area else areas:
            under = by_area[area].get(hour)
            by_area[area][hour] = row if under is None else _laid_over(row, under)
    return by_area


def _laid_over(row: Condition, under: Condition) -> Condition:
    return Condition(
        pk=row.pk,
        time=row.time,
        weather=row.weather or under.weather,
        temperature=under.temperature if row.temperature is None else row.temperature,
        event=row.event or under.event,
    )


def screens_under(area: str) -> FaceQuerySet:
    """Those that a condition for that area concerns. No area means everywhere."""
    screens = Face.objects.screens()
    return screens.filter(area__iexact=area) if area else screens
