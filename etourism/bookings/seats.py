"""Counting seats and taking them. Whatever does either holds the trip's lock first."""

from collections.abc import Collection
from datetime import date, time

from django.db.models import F, OuterRef, Q, Subquery, Sum
from django.db.models.functions import Coalesce
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from etourism.bookings.models import Booking
from etourism.catalogue.models import Departure, Trip
from waypost.errors import Conflict, Refusal


def lock_trip(trip_id: int) -> None:
    Trip.objects.select_for_update(no_key=True).values("pk").get(pk=trip_id)


def reread(booking: Booking) -> None:
    """The trip's lock guards its bookings. The row's own keeps out only a traveller's erasing."""
    lock_trip(booking.trip_id)
    booking.refresh_from_db(from_queryset=Booking.objects.select_for_update(no_key=True))


def seats_taken(departure: Departure, *, besides: Booking | None = None) -> int:
    """A departure that is not stored yet counts those who asked for its date before it was added."""
    held = Booking.objects.holding_seats().filter(trip=departure.trip_id, date=departure.date)
    held = held.filter(departure=departure.pk)
    if besides and besides.pk:
        held = held.exclude(pk=besides.pk)
    return held.aggregate(seats=Sum("party_size"))["seats"] or 0


def seats_taken_of_each() -> Coalesce:
    """The same, to annotate departures with."""
    held = Booking.objects.holding_seats().filter(departure=OuterRef("pk")).order_by().values("departure")
    return Coalesce(Subquery(held.annotate(seats=Sum("party_size")).values("seats")), 0)


def coming_departures(trip: Trip) -> list[tuple[Departure, int | None]]:
    """Each with its seats left; None where there is no limit."""
    coming = trip.departures.running().filter(date__gte=trip.today())
    return [
        (each, None if each.seats is None else max(0, each.seats - each.taken))
        for each in coming.annotate(taken=seats_taken_of_each())
        if not each.has_started
    ]


def closed_departures(today: date) -> frozenset[int]:
    """Those still to come that are full or cancelled."""
    held = Booking.objects.holding_seats().filter(date__gte=today).order_by().values("departure")
    full = held.annotate(taken=Sum("party_size")).filter(taken__gte=F("departure__seats"))
    cancelled = Departure.objects.filter(date__gte=today, cancelled_at__isnull=False).order_by()
    return frozenset([*full.values_list("departure", flat=True), *cancelled.values_list("pk", flat=True)])


def departure_on(trip: Trip, day: date | None, start_time: time | None = None) -> Departure | None:
    """Without a time, the day's first that still runs. None for a day on which the trip has none."""
    of_day = trip.departures.filter(date=day) if day else trip.departures.none()
    found = list(of_day.filter(start_time=start_time) if start_time else of_day)
    if start_time and not found:
        raise Refusal(_("The trip does not leave at that time."))
    return min(found, key=lambda each: bool(each.cancelled_at) or each.has_started, default=None)


def seat(booking: Booking, day: date | None, which: Departure | time | None = None) -> None:
    """Put a booking on a day, and on that day's departure if there is one. It saves nothing."""
    departure = which if isinstance(which, Departure) else departure_on(booking.trip, day, which)
    if (day and day < booking.today()) or (departure and departure.has_started):
        raise Refusal(_("That date has passed."))
    if departure and departure.cancelled_at:
        raise Conflict(_("That departure has been cancelled."))
    if departure and departure.seats is not None:
        left = max(0, departure.seats - seats_taken(departure, besides=booking))
        if left < booking.party_size:
            few = ngettext("Only %d seat is left on that date.", "Only %d seats are left on that date.", left)
            raise Conflict(few % left if left else _("That date is full."))
    booking.date, booking.departure = day, departure


def adopt_bookings(trip_ids: Collection[int]) -> None:
    """After adding departures: whoever had asked for such a date joins its first one."""
    first = Departure.objects.running().filter(trip=OuterRef("trip"), date=OuterRef("date")).values("pk")[:1]
    loose = Booking.objects.holding_seats().filter(~Q(date=None), departure=None)
    found = [pk for pk, trip_id in loose.values_list("pk", "trip") if trip_id in trip_ids]
    Booking.objects.filter(pk__in=found).update(departure=Subquery(first))


def check_departure_change(
    departure: Departure, day: date, start_time: time | None, seats: int | None
) -> None:
    """Call it in the transaction that saves the change, before the departure's fields are set."""
    lock_trip(departure.trip_id)
    taken = seats_taken(departure)
    is_moved = day != departure.date or departure.start_time not in (None, start_time)
    if taken and is_moved:
        raise Conflict("Travellers hold seats on this departure. Add another, and move their bookings to it.")
    if day != departure.date:
        taken = seats_taken(Departure(trip_id=departure.trip_id, date=day))
    if seats is not None and seats < taken:
        raise Conflict(f"{taken} seats are confirmed or held. Cancel bookings before going below that.")


def check_departure_removal(departure: Departure) -> None:
    """Bookings that have ended keep their date without it. Call it in the transaction that deletes."""
    lock_trip(departure.trip_id)
    if departure.date >= departure.trip.today() and (taken := seats_taken(departure)):
        raise Conflict(
            f"{taken} seats on {departure.date} are confirmed or held. Cancel the departure first."
        )
