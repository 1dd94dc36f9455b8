"""What a screen says that it played, and whether that counts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery, Value
from django.db.models.functions import Upper
from django.utils import timezone

from billboards.creatives.fit import LENGTH_TOLERANCE_SECONDS, is_cut
from billboards.creatives.models import Creative
from billboards.delivery.models import SoldFace
from billboards.delivery.promise import last_day_on_air
from billboards.inventory.models import Face
from billboards.occupancy.models import Reservation
from billboards.occupancy.windows import DAY
from waypost.core.batches import batched
from waypost.core.prepared import prepared
from waypost.errors import Refusal

EARLIEST = datetime(2000, 1, 2, tzinfo=UTC)  # a clock that was never set starts in 1970 or 2000
CLOCK_TOLERANCE = timedelta(minutes=15)
LONGEST_PLAY_SECONDS = 3600
IDS_A_QUERY = 50


@dataclass(frozen=True, slots=True)
class PlayReport:
    creative: int | str
    """An id, or a code."""
    start: datetime
    """Without a zone, it is the face's local time."""
    seconds: float
    flight: int | None = None
    """Without one, the play goes to the face's flight that carries the creative."""


@dataclass(frozen=True, slots=True)
class UnreadableReport:
    """A record that a player sent and that could not be made into a `PlayReport`."""

    text: str
    reason: str


class CountedPlay(NamedTuple):
    start: datetime
    """In UTC, to the millisecond."""
    day: date
    creative: int
    flight: int | None
    seconds: float


class SoldFlight(NamedTuple):
    pk: int
    owner: str
    reservation: Reservation
    """Only its state, end and windows."""
    creatives: set[int | None]
    spot_seconds: int | None
    """As it was sold, if the face has changed since."""


class FlightsOfFace:
    """Finds whose a play is."""

    def __init__(self, face: Face) -> None:
        self._face_id = face.pk
        self._by_day: dict[date, list[SoldFlight]] = {}
        self._found: dict[tuple[int, date], list[SoldFlight]] = {}
        self.met: dict[int | None, SoldFlight] = {}
        """By id, those of the days that were asked about."""

    def candidates(self, creative: Creative, day: date) -> list[SoldFlight]:
        """That day's flights that carry the creative or are its owner's, the likeliest first."""
        if (creative.pk, day) not in self._found:
            flights = [] if creative.is_house else self._on(day)
            self._found[creative.pk, day] = sorted(
                (each for each in flights if creative.pk in each.creatives or each.owner == creative.owner),
                key=lambda each: (
                    each.reservation.state == Reservation.State.RELEASED,
                    creative.pk not in each.creatives,
                ),
            )
        return self._found[creative.pk, day]

    def _on(self, day: date) -> list[SoldFlight]:
        if day not in self._by_day:
            near: dict[int, SoldFlight] = {}
            for pk, owner, state, end, windows, creative, spot in _flights(self._face_id, day - DAY, day):
                if pk not in near:
                    reservation = Reservation(state=state, end=end, windows=windows)
                    near[pk] = self.met[pk] = SoldFlight(pk, owner, reservation, set(), spot)
                near[pk].creatives.add(creative)
            self._by_day[day] = [each for each in near.values() if day <= last_day_on_air(each.reservation)]
        return self._by_day[day]


@prepared
def _flights(face_id: int, first: date, last: date) -> QuerySet[Reservation, Any]:
    """A row for each creative of each."""
    sold = Reservation.objects.filter(face=face_id, kind=Reservation.Kind.CONTRACT, flight__isnull=False)
    spot = Subquery(SoldFace.objects.filter(flight=OuterRef("flight")).values("spot_seconds"))
    columns = "flight", "flight__owner", "state", "end", "windows", "flight__creatives", spot
    return sold.overlapping(first, last).order_by("flight").values_list(*columns)


class Judge:
    """Checks one face's reports."""

    def __init__(self, face: Face, reports: Sequence[PlayReport]) -> None:
        self._face, self._zone = face, face.zone
        self._latest = timezone.now() + CLOCK_TOLERANCE
        self._creatives = _creatives_named({report.creative for report in reports})
        self._flights = FlightsOfFace(face)

    def count(self, report: PlayReport) -> CountedPlay:
        """Raises `Refusal` with the reason to set it aside."""
        creative = self._creatives.get(report.creative)
        if creative is None:
            raise Refusal(f"There is no creative “{report.creative}”.")
        start = report.start if report.start.tzinfo else report.start.replace(tzinfo=self._zone)
        if not EARLIEST <= start <= self._latest:
            raise Refusal(f"It starts at {start:%Y-%m-%d %H:%M %z}, so the screen's clock is wrong.")
        start = start.astimezone(UTC)
        if excess := start.microsecond % 1000:
            start -= timedelta(microseconds=excess)
        day = start.astimezone(self._zone).date()
        flight = self._flight(report, creative, start, day)
        self._check_length(report.seconds, creative, flight)
        return CountedPlay(start, day, creative.pk, flight, report.seconds)

    def full_length(self, creative_id: int, flight: int | None) -> float:
        spot, sold = self._face.spot_seconds, self._flights.met.get(flight)
        if sold and sold.spot_seconds:  # logs may predate a longer spot
            spot = min(spot, sold.spot_seconds)
        length = self._creatives[creative_id].seconds or spot
        return length if is_cut(length, spot) else min(length, spot)

    def booking_at(self, creative_id: int, moment: datetime, day: date) -> tuple[int | None, bool]:
        """The flight that a play would go to, and whether one of its windows is open then."""
        flights = self._flights.candidates(self._creatives[creative_id], day)
        on_air = [flight for flight in flights if self._in_window(flight, moment, day)]
        return next((flight.pk for flight in on_air or flights), None), bool(on_air)

    def _check_length(self, seconds: float, creative: Creative, flight: int | None) -> None:
        if seconds < 0:
            raise Refusal("It ends before it starts.")
        if not seconds <= LONGEST_PLAY_SECONDS:
            raise Refusal(f"It lasts {seconds:g} s; a play lasts at most {LONGEST_PLAY_SECONDS} s.")
        full = self.full_length(creative.pk, flight)
        if seconds < full - LENGTH_TOLERANCE_SECONDS:
            raise Refusal(f"It ran {seconds:g} s of its {full:g} s.")

    def _flight(self, report: PlayReport, creative: Creative, start: datetime, day: date) -> int | None:
        flights = self._flights.candidates(creative, day)
        if report.flight is not None:
            if all(flight.pk != report.flight for flight in flights):
                raise Refusal(f"Flight {report.flight} did not carry “{creative}” on this face on {day}.")
            return report.flight
        if len(flights) > 1:  # such as a morning flight and an evening one
            flights = [flight for flight in flights if self._in_window(flight, start, day)] or flights
        return flights[0].pk if flights else None

    def _in_window(self, flight: SoldFlight, start: datetime, day: date) -> bool:
        windows = flight.reservation.play_windows
        return not windows or any(
            opens <= start < closes
            for window in windows
            for opens, closes in window.spans(self._zone, day - DAY, day)
        )


@prepared
def _creatives(ids: list[int]) -> QuerySet[Creative]:
    return Creative.objects.filter(pk__in=ids).order_by()


def _creatives_named(names: Collection[int | str]) -> dict[int | str, Creative]:
    ids = [name for name in names if isinstance(name, int) and 0 < name < 2**63]
    codes = {name: name.strip() for name in names if isinstance(name, str) and name.isprintable()}
    # SQLite's UPPER knows only ASCII, so a code in another script is matched as it is written.
    uppers = [each for code in codes.values() for each in (code.upper(), Upper(Value(code)))]
    found = [creative for some in batched(ids, IDS_A_QUERY) for creative in _creatives(list(some))]
    if codes:
        found += Creative.objects.alias(upper=Upper("code")).filter(upper__in=uppers)
    by_code = {creative.code.upper(): creative for creative in found}
    creatives: dict[int | str, Creative] = {creative.pk: creative for creative in found}
    return creatives | {
        name: by_code[code.upper()] for name, code in codes.items() if code.upper() in by_code
    }
