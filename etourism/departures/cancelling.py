"""Calling a departure off.

Each booking is cancelled, and its refund and mail are queued, in one transaction. So a job that is killed
and run again takes up with the next booking, and nobody is refunded or told twice.
"""

from django.db import transaction
from django.utils import timezone

from etourism.bookings.changes import call_off
from etourism.bookings.models import ENDED, Booking, Bookings
from etourism.bookings.seats import lock_trip, reread
from etourism.catalogue.models import Departure
from waypost.errors import Conflict
from waypost.jobs.queue import enqueue


@transaction.atomic
def cancel_departure(departure: Departure, note: str = "") -> None:
    """It is off sale at once, and a job tells the travellers."""
    lock_trip(departure.trip_id)
    departure.refresh_from_db()
    if departure.cancelled_at:
        raise Conflict("This departure is cancelled already.")
    if departure.date < departure.trip.today():
        raise Conflict("This departure has passed. Refund its bookings one by one.")
    departure.cancelled_at, departure.cancellation_note = timezone.now(), note
    departure.save()
    enqueue("call_off_bookings")


def stranded() -> Bookings:
    return Booking.objects.holding_seats().filter(departure__cancelled_at__isnull=False)


def call_off_stranded() -> int:
    told = 0
    for booking in stranded().order_by("pk"):
        with transaction.atomic():
            reread(booking)
            departure = booking.departure
            if booking.state not in ENDED and departure and departure.cancelled_at:  # unless moved meanwhile
                call_off(booking, departure.cancellation_note, tell_us=False)
                told += 1
    return told
