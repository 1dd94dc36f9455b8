"""Trips that are booked at once, and made-up bookings in every state. The demo takes no cards."""

from contextlib import suppress
from datetime import time, timedelta
from decimal import Decimal

import numpy as np
from django.db import transaction
from django.db.models import F
from django.utils.timezone import localdate

from etourism.bookings import changes, payments
from etourism.bookings.accruals import enter_payment
from etourism.bookings.lifecycle import draft
from etourism.bookings.models import Booking, Method, Status
from etourism.bookings.quotes import Party
from etourism.catalogue.models import Departure, Extra, SiteSettings, Trip
from etourism.departures.cancelling import call_off_stranded, cancel_departure
from etourism.departures.manifests import renew_guide_link
from etourism.departures.patterns import add_weekly
from etourism.visitors.models import Click
from waypost.core.models import Installation
from waypost.demo.context import Demo
from waypost.errors import Refusal
from waypost.promotions.models import Promotion, source_of

ORDER = 67

BOOKINGS, DAY_TRIPS = 60, 4
MEETING_POINT = "The visitor centre in {city}, by the main door"
NEEDS = ("", "", "", "One vegetarian.", "A nut allergy.", "One of us walks slowly.")


def seed(demo: Demo) -> None:
    site = SiteSettings.current()
    site.takes_payment_on_the_day, site.tax_percent = True, Decimal(8)
    site.transfer_details = "Example Bank, account 000123456789"
    site.bills_requests = True
    site.save()
    shared = Trip.objects.filter(price_per=Trip.PricePer.PERSON)
    shared.update(is_instant=True, cancellation_percent=100)
    tours = shared.filter(duration__gte=timedelta(days=2))
    tours.update(deposit_percent=25, free_cancellation_days=30, cancellation_percent=50, no_refund_days=7)
    trips = list(shared.order_by("pk"))
    for trip in trips:
        trip.child_price = Decimal(round((trip.price_min or 0) * Decimal("0.6")))
        trip.meeting_point, trip.has_pickup = MEETING_POINT.format(city=trip.city), True
    Trip.objects.bulk_update(trips, ["child_price", "meeting_point", "has_pickup"], batch_size=200)
    Extra.objects.bulk_create(Extra(trip=trip, name="Photo album", price=25) for trip in trips)
    Departure.objects.update(start_time=time(9))
    for number, trip in enumerate(_day_trips()):
        weekdays = {(demo.today.weekday() + number + step) % 7 for step in (0, 3)}
        last = demo.today + timedelta(days=45)
        add_weekly(trip, demo.today, last, weekdays, [time(9), time(14, 30)][: 1 + number % 2], seats=10)


@transaction.atomic
def seed_history(demo: Demo) -> None:
    """Each booking follows a simulated click, so that the reports can trace it to a list."""
    random = demo.random("bookings")
    clicks = Click.objects.filter(trip__is_instant=True, served_list__isnull=False).order_by("pk")
    clicks = clicks.select_related("trip", "visitor", "served_list")
    chosen = [*clicks.filter(trip__in=_day_trips()).reverse()[: BOOKINGS // 2]]
    chosen += clicks.alias(turn=F("pk") % 13).filter(turn=0).reverse()[: BOOKINGS * demo.scale // 2]
    screens = list(Promotion.objects.order_by("pk")[:4])
    booked = []
    for number, click in enumerate(chosen):
        source = ""
        if screens and number % 8 == 0:
            promotion = screens[number // 8 % len(screens)]
            source = source_of(promotion.face_id, promotion.trip_id)
            click.trip = promotion.trip
        with suppress(Refusal):  # a departure may be full
            booked += _book(click, source, random)
    paid = [each for each in booked if each.paid and each.can_cancel]
    for booking in paid[:1]:
        changes.cancel(booking)
    for departure in {each.departure for each in booked if each.departure}:
        renew_guide_link(departure)
    for booking in paid[-1:]:
        assert booking.departure
        cancel_departure(booking.departure, "A storm is forecast. We hope to see you on another day.")
    call_off_stranded()
    for booking in Booking.objects.owed_a_refund()[1:]:
        payments.record_refund(booking, booking.refund_owed)


def _day_trips() -> list[Trip]:
    short = Trip.objects.filter(is_instant=True, duration__lte=timedelta(hours=5))
    return list(short.order_by("pk")[:DAY_TRIPS])


def _book(click: Click, source: str, random: np.random.Generator) -> list[Booking]:
    """Without the mail, and dated by the click."""
    if not (coming := list(click.trip.departures.all()[:5])):
        return []
    departure, number = coming[random.integers(len(coming))], click.visitor_id
    extras = {"Photo album": 1} if random.random() < 0.3 else {}
    party = Party(int(random.choice([1, 2, 2, 3])), int(random.choice([0, 0, 1, 2])), extras)
    booking = draft(
        click.trip,
        party,
        departure.date,
        departure.start_time,
        name=f"Traveller {number}",
        email=f"traveller{number}@example.com",
        travellers="\n".join(f"Companion {each}" for each in range(1, party.size)),
        pickup=str(random.choice(["", "Hotel by the station"])),
        message=str(random.choice(NEEDS)),
        method=Method.ON_THE_DAY if random.random() < 0.3 else Method.TRANSFER,
        is_request=False,
        is_billed=True,
        status=Status.CONFIRMED,
        **dict.fromkeys(("created_at", "expires_at", "closed_at"), click.time),
        visitor=click.visitor,
        is_control=click.visitor.is_control,
        source=source,
    )
    if click.served_list and not source:
        booking.placement, booking.position = click.served_list.placement, click.position
    booking.save()
    if booking.method == Method.TRANSFER and random.random() < 0.9:
        enter_payment(
            booking, booking.due_now, Method.TRANSFER, localdate(click.time, Installation.current().zone)
        )
    Click.log.get_or_create(
        visitor=click.visitor, trip=click.trip, kind=Click.Kind.BOOKING, defaults={"time": click.time}
    )
    return [booking]
