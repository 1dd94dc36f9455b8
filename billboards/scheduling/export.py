"""The schedule as rows: face, time, creative, plays, grp."""

from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np

from billboards.inventory.models import Face
from billboards.scheduling.audiences import rating_points
from billboards.scheduling.planning import DAYS_AHEAD, reschedule
from billboards.scheduling.staleness import stale_screens
from billboards.scheduling.timeline import Timeline, timelines
from waypost.core.models import Installation
from waypost.errors import Refusal

MAX_DAYS = 366

Row = tuple[str, str, str, int, float | None]


def schedule_rows(first: date | None, last: date | None) -> Iterator[Row]:
    """The coming week by default. Screens that wait for the scheduler are planned first."""
    today = Installation.current().today()
    first = first or min(today, last or today)
    last = last or first + timedelta(days=DAYS_AHEAD - 1)
    if (last - first).days >= MAX_DAYS:
        raise Refusal(f"Export at most {MAX_DAYS} days of the schedule at a time.")
    reschedule(list(stale_screens()))
    return (
        row for timeline in timelines(list(Face.objects.screens()), first, last) for row in _rows(timeline)
    )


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
                    else rating_points(day, count * float(timeline.values[row, hour]))
                )
                if count:
                    yield day.rules.face.code, start.isoformat(), name, count, points and round(points, 6)
