"""Posters on static faces: what the crew must do, and the days that each was up."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from uuid import uuid4

from django.core.files import File
from django.db import transaction
from django.db.models import Q

from billboards.creatives.media import inspect
from billboards.creatives.models import Creative
from billboards.delivery.models import Posting
from billboards.delivery.promise import DAY, first_counted_days
from billboards.delivery.retention import lock_face
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight, Reservation
from waypost.core.models import Installation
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
    firsts = first_counted_days(flights)
    moved_in = {
        flight.pk: Posting(flight=flight, posted_on=flight.reservation.start)
        for flight in flights
        if flight.reservation.start < firsts[flight.pk]
    }
    return moved_in | {each.flight_id: each for each in Posting.objects.filter(flight__in=flights)}


def posting_list(through: date) -> list[CrewTask]:
    """What must go up and come down by that day, overdue work included, by day and then by area."""
    today = Installation.current().today()
    unfinished = Q(posting__isnull=False, posting__removed_on=None)
    flights = list(
        Flight.objects.filter(
            unfinished | Q(pk__in=Flight.objects.on_air(today - LOOK_BACK, through)),
            reservation__face__kind=Face.Kind.STATIC,
        )
        .select_related("reservation__face")
        .prefetch_related("creatives")
    )
    postings, tasks = postings_of(flights), []
    for flight in flights:
        reservation, posting = flight.reservation, postings.get(flight.pk)
        if posting is None:
            tasks.append(CrewTask(flight, reservation.start, goes_up=True))
        elif not posting.removed_on:
            if reservation.state == Reservation.State.RELEASED:
                tasks.append(CrewTask(flight, today, goes_up=False))
            elif (
                reservation.end
                and reservation.end < through
                and (posting.pk or reservation.end >= today - DAY)
            ):
                tasks.append(CrewTask(flight, reservation.end + DAY, goes_up=False))
    return sorted(tasks, key=lambda task: (task.due, task.face.area, task.face.code, task.goes_up))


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
