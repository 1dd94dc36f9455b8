"""Plays that a log gives only as a total for an hour or a day.

A sum is another account of the same plays as the single plays and shorter sums in its period. So it adds only
what they do not account for, and that is worked out anew whenever more of them arrive.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from billboards.creatives.fit import LENGTH_TOLERANCE_SECONDS
from billboards.delivery.models import LONGEST_DAY_HOURS, DailyDelivery, PlaySum, day_start, no_plays
from billboards.delivery.reports import Judge, PlayReport
from billboards.delivery.retention import stored_plays
from billboards.inventory.models import Face
from billboards.occupancy.windows import DAY, days_between
from waypost.core.prepared import prepared

HOUR = timedelta(hours=1)
LONGEST_PERIOD = LONGEST_DAY_HOURS * HOUR


@dataclass(frozen=True, slots=True)
class SumReport:
    creative: int
    start: datetime
    end: datetime
    """The first moment after the period. Both are in UTC."""
    plays: int
    seconds: float
    """Of all the plays together."""
    is_even: bool = False
    """The log says that each play ran equally long."""

    def full_plays(self, length: float) -> int:
        """Where only their total time is known, as many count as it holds in full."""
        if self.is_even or length <= 0:
            return self.plays if self.seconds / self.plays >= length - LENGTH_TOLERANCE_SECONDS else 0
        return min(self.plays, int((self.seconds + LENGTH_TOLERANCE_SECONDS) // length))


class _Hour(NamedTuple):
    """The part of a sum's period that lies in one hour of a local day."""

    day: date
    number: int
    start: datetime
    end: datetime


def overlapping(face: Face, first: datetime, last: datetime) -> QuerySet[PlaySum]:
    return _overlapping(face.pk, first - LONGEST_PERIOD, first, last)


def _overlapping(face_id: int, earliest: datetime, first: datetime, last: datetime) -> QuerySet[PlaySum]:
    return PlaySum.objects.filter(face=face_id, start__range=(earliest, last), end__gt=first)


@prepared
def _periods(face_id: int, *span: datetime) -> QuerySet[PlaySum, tuple[int, datetime, datetime]]:
    return _overlapping(face_id, *span).values_list("creative", "start", "end")


def keep_sums(face: Face, sums: Sequence[PlaySum]) -> list[PlaySum]:
    """Store them, and give back those that cannot be: part of their period is in a stored sum, and part not.

    A period's total only grows, so an older or a filtered export takes nothing away.
    """
    stored: dict[int, dict[tuple[float, float], PlaySum]] = defaultdict(dict)
    for each in overlapping(face, min(each.start for each in sums), max(each.end for each in sums)):
        stored[each.creative_id][each.period] = each
    edges = {creative: np.array(list(periods)).T for creative, periods in stored.items()}
    kept: list[PlaySum] = []
    crossing: list[PlaySum] = []
    for each in sums:
        start, end = each.period
        if same := stored[each.creative_id].get(each.period):
            kept += [each] if each.plays > same.plays else []
            continue
        starts, ends = edges.get(each.creative_id, np.empty((2, 0)))
        meets = (starts < end) & (start < ends)
        (crossing if np.any(meets & ((starts - start) * (ends - end) > 0)) else kept).append(each)
    PlaySum.objects.bulk_create(
        kept,
        update_conflicts=True,
        unique_fields=["face", "start", "end", "creative"],
        update_fields=["plays", "seconds", "stored_at"],
    )
    return crossing


def roll_up_sums(face: Face, first: datetime, last: datetime, creatives: Collection[int]) -> int:
    """Renew what the sums that meet this time add to the daily totals. Gives the change in plays."""
    periods = _periods(face.pk, first - LONGEST_PERIOD, first, last)
    met = [(start, end) for creative, start, end in periods if creative in creatives]
    if not met:
        return 0
    zone = face.zone
    first_day = min(start for start, _ in met).astimezone(zone).date()
    last_day = max(end for _, end in met).astimezone(zone).date()
    # A sum that reaches into these days depends on everything in its own period.
    since = day_start(first_day, zone) - LONGEST_PERIOD
    until = day_start(last_day + DAY, zone) + LONGEST_PERIOD
    sums, singles = defaultdict(list), defaultdict(list)
    for each in overlapping(face, since, until).filter(creative__in=creatives):
        sums[each.creative_id].append(each)
    for start, creative in stored_plays(face, since, until):
        singles[creative].append(start.timestamp())

    stored = face.deliveries.filter(day__range=(first_day, last_day), creative__in=sums)
    rows = {(row.day, row.creative_id, row.flight_id): row for row in stored}
    before = {key: (row.summed_plays, row.summed_seconds) for key, row in rows.items()}
    plays_before = sum(row.plays for row in rows.values())
    for row in rows.values():
        row.drop_summed()
    judge = Judge(face, [PlayReport(creative, first, 0) for creative in sums])
    loop = timedelta(seconds=face.slots * face.spot_seconds)
    for creative, own in sums.items():
        for hour, flight, plays, seconds in _additions(face, judge, own, np.sort(singles[creative])):
            if first_day <= hour.day <= last_day:
                if (key := (hour.day, creative, flight)) not in rows:
                    rows[key] = DailyDelivery(
                        face=face, day=hour.day, creative_id=creative, flight_id=flight, last_start=hour.start
                    )
                hourly = no_plays()
                hourly[hour.number] = plays
                rows[key].add_summed(hourly, seconds)
                rows[key].last_start = max(rows[key].last_start, hour.start, hour.end - loop)
    DailyDelivery.objects.filter(pk__in=[row.pk for row in rows.values() if not row.plays]).delete()
    for key, row in rows.items():
        if row.plays and (row.summed_plays, row.summed_seconds) != before.get(key):
            row.save()
    return sum(row.plays for row in rows.values()) - plays_before


def _additions(
    face: Face, judge: Judge, sums: list[PlaySum], singles: np.ndarray
) -> Iterator[tuple[_Hour, int | None, int, float]]:
    """The hour, flight, plays and seconds that one creative's sums add to its single plays' sorted starts."""
    sums = sorted(sums, key=lambda each: each.period)
    starts, ends = np.array([each.period for each in sums]).T
    added, by_hour = np.zeros(len(sums), int), Counter[tuple[date, int]]()
    for place in np.argsort(ends - starts, kind="stable").tolist():  # the shortest first
        total = sums[place]
        inside = slice(*np.searchsorted(starts, total.period))
        known = _between(singles, total.start, total.end) + added[inside][ends[inside] <= ends[place]].sum()
        if (missing := total.plays - int(known)) <= 0:
            continue
        added[place] = missing
        hours = _likely_hours(face, judge, total)
        lengths = np.array([(hour.end - hour.start).total_seconds() for hour in hours])
        filled = [_between(singles, hour.start, hour.end) + by_hour[hour[:2]] for hour in hours]
        room = np.maximum(total.plays * lengths / lengths.sum() - filled, 0)
        shares = np.cumsum(room if room.any() else lengths)
        counts = np.diff(np.round(missing * shares / shares[-1]), prepend=0).astype(int).tolist()
        for (hour, flight), plays in zip(hours.items(), counts, strict=True):
            if plays:
                by_hour[hour[:2]] += plays
                yield hour, flight, plays, total.seconds * plays / total.plays


def _likely_hours(face: Face, judge: Judge, total: PlaySum) -> dict[_Hour, int | None]:
    """With their flights: those in which the screen was open and the creative booked, if there are any."""
    zone, found = face.zone, {}
    end = max(min(total.end, total.stored_at), total.start + timedelta(seconds=1))
    for day in days_between(total.start.astimezone(zone).date(), end.astimezone(zone).date()):
        midnight = day_start(day, zone)
        first, last = max(total.start, midnight), min(end, day_start(day + DAY, zone))
        for number in range((first - midnight) // HOUR, -((midnight - last) // HOUR)):
            opens = midnight + number * HOUR
            hour = _Hour(day, number, max(first, opens), min(last, opens + HOUR))
            if hour.start < hour.end:
                middle = hour.start + (hour.end - hour.start) / 2
                flight, is_booked = judge.booking_at(total.creative_id, middle, day)
                since_opening = (middle.astimezone(zone).hour - face.opens_at) % 24
                is_open = since_opening < ((face.closes_at - face.opens_at) % 24 or 24)
                found[hour] = flight, is_open + is_booked
    best = max(fit for _, fit in found.values())
    return {hour: flight for hour, (flight, fit) in found.items() if fit == best}


def _between(starts: np.ndarray, first: datetime, end: datetime) -> int:
    low, high = np.searchsorted(starts, [first.timestamp(), end.timestamp()])
    return int(high - low)
