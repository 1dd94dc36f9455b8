"""What a flight is owed: its slots in every loop as sold, while it is on air and any trigger holds."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from functools import cached_property, lru_cache
from zoneinfo import ZoneInfo

from django.db.models import F, Q

from billboards.delivery.models import SoldFace, TriggerWait
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight, Reservation
from billboards.occupancy.spans import Span, open_spans, seconds_in, within, without
from billboards.occupancy.windows import DAY, Window, days_between
from waypost.core.models import Installation

OnAir = Callable[[date, date, date], list[Span]]


def first_counted_days(flights: Sequence[Flight]) -> dict[int, date]:
    """By flight id. Earlier days are never billed, or counted as missed."""
    go_live = Installation.current().go_live or date.min
    firsts = {flight.pk: max(flight.reservation.start, go_live) for flight in flights}
    stored = Flight.objects.filter(pk__in=list(firsts))
    for pk, first, history in stored.values_list("pk", "counted_from", "history_through"):
        # History counts for nothing until a go-live date or a day of settlement says where billing starts.
        if history and not first and go_live == date.min:
            first = history + DAY
        firsts[pk] = max(firsts[pk], first or date.min)
    return firsts


def began_before_moving_in() -> Q:
    """Selects the flights that were imported after their start, or whose first counted day is."""
    return (
        Q(came_posted=True)
        | Q(reservation__start__lt=Installation.current().go_live or date.min)
        | Q(counted_from__isnull=False, reservation__start__lt=F("counted_from"))
    )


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

    @cached_property
    def booked(self) -> "Promise":
        """As if its triggers always held. The line's price and expected audience are for this."""
        return replace(self, waits={})

    def on(self, day: date, until: datetime | None = None) -> int:
        """On one local day of its face. A screen's can stop at `until`."""
        reservation, terms = self.reservation, self.terms
        if not self.is_digital:
            return int(reservation.start <= day <= (reservation.end or day))
        return seconds_in(self.spans_on(day, until)) * reservation.slots // (terms.slots * terms.spot_seconds)

    def spans_on(self, day: date, until: datetime | None = None) -> list[Span]:
        """When it is on air on one local day. A poster counts for the whole of a day that has begun."""
        reservation = self.reservation
        spans = self._on_air(max(reservation.start, day - DAY), min(reservation.end or day, day), day)
        if until and self.is_digital:
            spans = within(spans, [(0, int(until.timestamp()))])
        return without(spans, self.waits[day]) if day in self.waits else spans

    def between(self, first: date, last: date, until: datetime | None = None) -> int:
        first, last = max(first, self.reservation.start), min(last, last_day_on_air(self.reservation))
        if not self.is_digital:
            return max((min(last, self.reservation.end or last) - first).days + 1, 0)
        return sum(self.on(day, until) for day in days_between(first, last))

    @cached_property
    def _on_air(self) -> OnAir:
        open_hours = Window(time(self.terms.opens_at), time(self.terms.closes_at))
        return _timetable(self.reservation.face.zone, open_hours, tuple(self.reservation.play_windows))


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


@lru_cache(maxsize=128)
def _timetable(zone: ZoneInfo, open_hours: Window, windows: tuple[Window, ...]) -> OnAir:
    """Flights with the same hours share one, so each of their days is worked out once."""

    @lru_cache(maxsize=2048)
    def on_air(first_opening: date, last_opening: date, day: date) -> list[Span]:
        """The parts of the day in which the face is open and a window is too."""
        is_open = within(open_spans([open_hours], zone, day - DAY, day), open_spans([], zone, day, day))
        return within(open_spans(windows, zone, first_opening, last_opening), is_open)

    return on_air
