"""Posters on static faces: what the crew must do, and the days that each was up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from uuid import uuid4

from django.core.files import File
from django.db import transaction
from django.db.models import Case, DateField, F, Q, QuerySet, Value, When
from django.db.models.functions import Cast

from billboards.creatives.media import inspect
from billboards.creatives.models import Creative
from billboards.delivery.models import Posting
from billboards.delivery.promise import began_before_moving_in
from billboards.delivery.retention import lock_face
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight, Reservation
from billboards.occupancy.windows import DAY
from waypost.core.models import Installation
from waypost.core.searching import search
from waypost.errors import Refusal

LOOK_BACK = timedelta(days=30)


@dataclass(frozen=True)
class CrewTask:
    flight: Flight
    due: date
    goes_up: bool

    @property
    def face(self) -> Face:
        return self.flight.reservation.face

    @property
    def artwork(self) -> list[Creative]:
        return [each for each in self.flight.creatives.all() if each.status == Creative.Status.APPROVED]


def postings_of(flights: Sequence[Flight]) -> dict[int, Posting]:
    """By flight id. A poster whose flight began before the operator moved in is taken to be up."""
    ids = [flight.pk for flight in flights]
    earlier = set(Flight.objects.filter(began_before_moving_in(), pk__in=ids).values_list("pk", flat=True))
    moved_in = {
        flight.pk: Posting(flight=flight, posted_on=flight.reservation.start)
        for flight in flights
        if flight.pk in earlier
    }
    return moved_in | {each.flight_id: each for each in Posting.objects.filter(flight__in=ids)}


def crew_work(through: date, words: str = "") -> list[tuple[int, date, bool]]:
    """What must go up and come down by that day, overdue work included, by day and then by area.

    Each is a flight's id, the day, and whether it goes up. `crew_tasks` reads the rest for those shown.
    """
    today, moved_in = Installation.current().today(), began_before_moving_in()
    still_up = Posting.objects.filter(removed_on=None).values("flight")
    recent = Flight.objects.on_air(today - LOOK_BACK, through).filter(posting=None).values("pk")
    goes_up, released = Q(posting=None) & ~moved_in, Q(reservation__state=Reservation.State.RELEASED)
    # One that ended long before the operator moved in came down then.
    is_ours = Q(posting__isnull=False) | Q(reservation__end__gte=today - DAY)
    due = Case(
        When(goes_up, then="reservation__start"),
        When(released, then=Value(today)),
        default=Cast(F("reservation__end") + DAY, DateField()),
    )
    flights = Flight.objects.filter(
        goes_up | released | (Q(reservation__end__lt=through) & is_ours),
        pk__in=still_up.union(recent, all=True),
        reservation__face__kind=Face.Kind.STATIC,
    )
    return list(
        _matching(flights, words)
        .annotate(due=due, goes_up=Case(When(goes_up, then=True), default=False))
        .order_by("due", "reservation__face__area", "reservation__face__code", "goes_up", "pk")
        .values_list("pk", "due", "goes_up")
    )


def crew_tasks(work: Iterable[tuple[int, date, bool]]) -> list[CrewTask]:
    work = list(work)
    flights = Flight.objects.select_related("reservation__face").prefetch_related("creatives")
    by_id = flights.in_bulk([pk for pk, _, _ in work])
    return [CrewTask(by_id[pk], due, goes_up) for pk, due, goes_up in work]


def without_photo(words: str = "") -> QuerySet[Flight]:
    """Those whose poster is up, the longest first."""
    unproved = Flight.objects.filter(posting__photo="", posting__removed_on=None)
    return _matching(unproved, words).order_by("posting__posted_on", "pk")


def _matching(flights: QuerySet[Flight], words: str) -> QuerySet[Flight]:
    fields = ("label", "face__code", "face__name", "face__area")
    return search(flights, [f"reservation__{field}" for field in fields], words)


@transaction.atomic
def record_posting(flight: Flight, day: date, photo: File | None = None) -> Posting:
    """Say when a poster went up. Saying it again corrects the day or adds the photo."""
    reservation = _static_reservation(flight, day)
    if reservation.kind != Reservation.Kind.CONTRACT or reservation.state == Reservation.State.RELEASED:
        raise Refusal(f"{flight} is not booked, so nothing goes up for it.")
    if reservation.end and day > reservation.end:
        raise Refusal(f"{flight} ended on {reservation.end}, before that day.")
    posting = postings_of([flight]).get(flight.pk)
    if posting is None and flight.creatives.exists() and not flight.creatives.playable().exists():
        raise Refusal(f"The artwork for {reservation.face.code} has not been approved.")
    posting = posting or Posting(flight=flight)
    posting.posted_on = day
    _check_order(posting)
    if photo:
        media = inspect(photo)
        if media.seconds is not None:
            raise Refusal("The proof must be a photo, not a video.")
        posting.photo.save(f"{uuid4().hex}.{media.extension}", photo, save=False)
    posting.save()
    return posting


@transaction.atomic
def record_removal(flight: Flight, day: date) -> Posting:
    _static_reservation(flight, day)
    posting = postings_of([flight]).get(flight.pk)
    if posting is None:
        raise Refusal(f"The poster of {flight} was never recorded as up.")
    posting.removed_on = day
    _check_order(posting)
    posting.save()
    return posting


def _static_reservation(flight: Flight, day: date) -> Reservation:
    face = flight.reservation.face
    if face.is_digital:
        raise Refusal(f"{face.code} is a screen: its plays are its proof.")
    if day > face.today():
        raise Refusal(f"{day} is still to come. Record the work once it is done.")
    lock_face(face.pk)
    return flight.reservation


def _check_order(posting: Posting) -> None:
    if posting.removed_on and posting.removed_on < posting.posted_on:
        raise Refusal(f"It cannot come down on {posting.removed_on} if it went up on {posting.posted_on}.")
