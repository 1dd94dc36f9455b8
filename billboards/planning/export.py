"""The schedule as rows: face, time, creative, plays, grp."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta

import numpy as np

from billboards.audience.impressions import grp
from billboards.inventory.models import Face, FaceQuerySet
from billboards.planning.plans import stale_screens
from billboards.planning.timeline import Timeline, timelines
from billboards.planning.weeks import DAYS_AHEAD, reschedule
from waypost.core.models import Installation
from waypost.errors import Refusal

MAX_DAYS = 366
SCREENS_AT_ONCE = 25

Row = tuple[str, str, str, int, float | None]


def schedule_rows(first: date | None, last: date | None, faces: FaceQuerySet | None = None) -> Iterator[Row]:
    """The coming week by default. Screens that wait for the scheduler are planned first."""
    today = Installation.current().today()
    first = first or min(today, last or today)
    last = last or first + timedelta(days=DAYS_AHEAD - 1)
    if (last - first).days >= MAX_DAYS:
        raise Refusal(f"Export at most {MAX_DAYS} days of the schedule at a time.")
    screens = list((Face.objects.all() if faces is None else faces).screens())
    # A few screens at a time, so that a reader who wants the first rows does not wait for them all.
    groups = (screens[start : start + SCREENS_AT_ONCE] for start in range(0, len(screens), SCREENS_AT_ONCE))
    return (row for group in groups for timeline in _planned(group, first, last) for row in _rows(timeline))


def _planned(screens: list[Face], first: date, last: date) -> Iterable[Timeline]:
    reschedule(list(stale_screens().filter(pk__in=[screen.pk for screen in screens])))
    return timelines(screens, first, last)


def _rows(timeline: Timeline) -> Iterator[Row]:
    day, plays = timeline.day, timeline.plays()
    earlier = plays.cumsum(axis=1) - plays
    for hour, start in enumerate(timeline.hours):
        for row in np.flatnonzero(plays[:, hour]):
            ad = day.ads[row]
            names = [each.code for each in ad.creatives] or [f"Awaiting artwork: {ad.label}"]
            turns = np.bincount((earlier[row, hour] + np.arange(plays[row, hour])) % len(names))
            for name, count in zip(names, turns.tolist(), strict=False):
                points = (
                    None
                    if timeline.values is None
                    else grp(day.rules.face, count * float(timeline.values[row, hour]))
                )
                if count:
                    yield day.rules.face.code, start.isoformat(), name, count, points and round(points, 6)
