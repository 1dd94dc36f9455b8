"""What a flight is owed: its slots in every loop as sold, while it is on air and any trigger holds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from django.dispatch import Signal

from billboards.delivery.models import SoldFace, TriggerWait
from billboards.delivery.spans import Span, open_spans, seconds_in, within
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight, Reservation
from billboards.occupancy.windows import Window, days_between
from waypost.core.models import Installation

DAY = timedelta(days=1)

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


@dataclass(frozen=True)
class Promise:
    """Plays on a screen, or days on a static face."""

    reservation: Reservation
    terms: Face | SoldFace
    waits: Mapping[date, Sequence[Span]] = field(default_factory=dict)

    @property
    def is_digital(self) -> bool:
        return self.terms.kind == Face.Kind.DIGITAL

    @property
    def booked(self) -> "Promise":
        """As if its triggers always held. The line's price and expected audience are for this."""
        return replace(self, waits={})

    def on(self, day: date, until: datetime | None = None) -> int:
        """On one local day of its face. A screen's can stop at `until`."""
        reservation, terms, end = self.reservation, self.terms, self.reservation.end or date.max
        if not self.is_digital:
            return int(reservation.start <= day <= end)
        openings = max(reservation.start, day - DAY), min(end, day)
        open_hours = Window(time(terms.opens_at), time(terms.closes_at))
        spans = _on_air(reservation.face.zone, open_hours, tuple(reservation.play_windows), openings, day)
        if until:
            spans = within(spans, [(0, int(until.timestamp()))])
        seconds = seconds_in(spans) - seconds_in(within(self.waits.get(day, []), spans))
        return seconds * reservation.slots // (terms.slots * terms.spot_seconds)

    def between(self, first: date, last: date, until: datetime | None = None) -> int:
        days = days_between(max(first, self.reservation.start), min(last, last_day_on_air(self.reservation)))
        return sum(self.on(day, until) for day in days)


def promises_of(flights: Sequence[Flight]) -> dict[int, Promise]:
    """By flight id."""
    sold = {each.flight_id: each for each in SoldFace.objects.filter(flight__in=flights)}
    waits: dict[int, dict[date, list[Span]]] = defaultdict(dict)
    for pk, day, spans in TriggerWait.objects.filter(flight__in=flights).values_list(
        "flight", "day", "spans"
    ):
        waits[pk][day] = spans
    return {
        each.pk: Promise(each.reservation, sold.get(each.pk, each.reservation.face), waits[each.pk])
        for each in flights
    }


@lru_cache(maxsize=20_000)
def _on_air(
    zone: ZoneInfo, open_hours: Window, windows: tuple[Window, ...], openings: tuple[date, date], day: date
) -> list[Span]:
    """The parts of the day in which the face is open and a window is too."""
    is_open = within(open_spans([open_hours], zone, day - DAY, day), open_spans([], zone, day, day))
    return within(open_spans(windows, zone, *openings), is_open)
