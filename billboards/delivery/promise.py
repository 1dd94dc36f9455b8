"""How many plays a flight is owed: its slots, in every loop of the hours in which it is on air."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from django.dispatch import Signal

from billboards.delivery.models import day_start
from billboards.occupancy.models import Flight, Reservation
from billboards.occupancy.windows import Window, days_between
from waypost.core.models import Installation

DAY = timedelta(days=1)
Span = tuple[datetime, datetime]

settled_elsewhere = Signal()
"""Asks whoever sold `flights` for the last day of each that was settled outside Waypost, by flight id."""


def first_counted_days(flights: Sequence[Flight]) -> dict[int, date]:
    """By flight id. Earlier days are never billed, or counted as missed."""
    go_live = Installation.current().go_live or date.min
    firsts = {flight.pk: max(flight.reservation.start, go_live) for flight in flights}
    answers: list[tuple[Any, Any]] = settled_elsewhere.send(Flight, flights=flights)
    for _, last_days in answers:
        firsts |= {pk: max(firsts[pk], last + DAY) for pk, last in last_days.items()}
    return firsts


def last_day_on_air(reservation: Reservation) -> date:
    """A window that opens on the last day may close on the next."""
    if reservation.end is None:
        return date.max
    overnight = any(
        time(0) < window.end <= window.start and reservation.end.weekday() in window.weekdays
        for window in reservation.play_windows
    )
    return reservation.end + DAY if overnight else reservation.end


def promised_plays(reservation: Reservation, day: date, until: datetime | None = None) -> int:
    """On one local day of its face, or on the part of it before `until`."""
    face, end = reservation.face, reservation.end or date.max
    openings = tuple(each for each in (day - DAY, day) if reservation.start <= each <= end)
    open_hours = Window(time(face.opens_at), time(face.closes_at))
    spans = _on_air(face.zone, open_hours, tuple(reservation.play_windows), openings, day)
    seconds = sum(max((min(closes, until or closes) - opens).total_seconds(), 0) for opens, closes in spans)
    return int(seconds * reservation.slots // face.loop_seconds)


def promised_between(reservation: Reservation, first: date, last: date, until: datetime | None = None) -> int:
    days = days_between(max(first, reservation.start), min(last, last_day_on_air(reservation)))
    return sum(promised_plays(reservation, day, until) for day in days)


@lru_cache(maxsize=20_000)
def _on_air(
    zone: ZoneInfo, open_hours: Window, windows: tuple[Window, ...], openings: tuple[date, ...], day: date
) -> list[Span]:
    """The parts of the day in which the face is open and a window is too. Windows may overlap."""
    booked = [
        span
        for window in windows or [Window()]
        for each in openings
        for span in window.spans(zone, each, each)
    ]
    spans, reached, midnight = [], day_start(day, zone), day_start(day + DAY, zone)
    for opens, closes in open_hours.spans(zone, day - DAY, day):
        for start, end in sorted(booked):
            start, end = max(start, opens, reached), min(end, closes, midnight)
            if start < end:
                spans.append((start, end))
                reached = end
    return spans
