"""Making departures from a weekly pattern."""

from collections.abc import Collection
from datetime import date, time, timedelta
from decimal import Decimal

from django.db import transaction

from etourism.bookings.seats import adopt_bookings, check_departure_change, lock_trip
from etourism.catalogue.models import Departure, Trip
from waypost.core.models import Installation
from waypost.errors import Refusal

MOST_DEPARTURES = 5000


@transaction.atomic
def add_weekly(
    trip: Trip,
    first: date,
    last: date,
    weekdays: Collection[int],
    start_times: Collection[time] = (),
    seats: int | None = None,
    price: Decimal | None = None,
    child_price: Decimal | None = None,
) -> int:
    """Monday is 0. It leaves the departures that exist, cancelled ones too, and counts those that it adds."""
    if not min(trip.today(), Installation.current().today()) <= first <= last:
        raise Refusal("The first day must be today or later, and the last not before it.")
    span = (first + timedelta(days=offset) for offset in range((last - first).days + 1))
    days = [day for day in span if day.weekday() in weekdays]
    times: list[time | None] = [*sorted(set(start_times))] or [None]
    if len(days) * len(times) > MOST_DEPARTURES:
        raise Refusal(f"A pattern makes at most {MOST_DEPARTURES:,} departures. Choose fewer days.")
    lock_trip(trip.pk)
    stored = set(trip.departures.filter(date__range=(first, last)).values_list("date", "start_time"))
    running = {day for day, _ in stored}
    new = [
        Departure(trip=trip, date=day, start_time=start, seats=seats, price=price, child_price=child_price)
        for day in days
        for start in times
        if (day, start) not in stored and (start or day not in running)
    ]
    asked_for = set(trip.bookings.holding_seats().filter(departure=None).values_list("date", flat=True))
    for departure in new:
        if departure.date in asked_for:
            check_departure_change(departure, departure.date, departure.start_time, seats)
    Departure.objects.bulk_create(new, batch_size=500)
    adopt_bookings([trip.pk])
    trip.save(update_fields=["changed_at"])
    return len(new)
