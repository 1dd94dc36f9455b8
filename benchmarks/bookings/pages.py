"""A year of departures, half of them past, and the CPU time of the pages that read them."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

import numpy as np
from django.db import transaction
from django.test import Client
from django.utils import timezone

from benchmarks.timing import timed
from etourism.bookings.checkout import hold
from etourism.bookings.models import Booking, Method, Status
from etourism.bookings.quotes import Party
from etourism.catalogue.models import Departure, SiteSettings, Trip
from etourism.glossary.models import Part, Translation
from etourism.reviews.models import Review
from etourism.reviews.ratings import recount
from etourism.translating.texts import Text, translation_for
from waypost.accounts.models import User
from waypost.core.models import Installation
from waypost.jobs.queue import enqueue

DEPARTURES_A_TRIP, TURNS = 10, 7
LANGUAGES = ["de", "es", "fr"]


@transaction.atomic
def fill(trip_count: int) -> None:
    Installation(has_media=False).save()
    SiteSettings(takes_payment_on_the_day=True, languages=LANGUAGES).save()
    enqueue("expire_trip_requests")  # the row that the bare view reads
    random, now = np.random.default_rng(0), timezone.now()
    trips = Trip.objects.bulk_create(
        Trip(
            code=f"T{n}", name=f"Trip {n}", category=f"Kind {n % 8}", price_min=100 + n % 900, is_instant=True
        )
        for n in range(trip_count)
    )
    Translation.objects.bulk_create(
        translation_for(Text(Part.NAME, trip.name, trip), language, f"Reise {trip.code}")
        for language in LANGUAGES
        for trip in trips
    )
    departures = Departure.objects.bulk_create(
        Departure(trip=trip, date=now.date() + timedelta(days=trip.pk % 36 + 36 * turn - 180), seats=40)
        for trip in trips
        for turn in range(DEPARTURES_A_TRIP)
    )
    fields = {"party_size": 2, "price": 200, "paid": 200, "method": Method.CARD, "status": Status.CONFIRMED}
    fields |= {"is_request": False, "is_billed": True, "expires_at": now}
    for chosen in np.array_split(random.integers(len(departures), size=len(departures)), 20):
        Booking.objects.bulk_create(
            Booking(
                trip_id=each.trip_id,
                departure=each,
                date=each.date,
                created_at=now - timedelta(days=each.pk % 365),
                is_in_books=each.date <= now.date(),
                **fields,
            )
            for each in map(departures.__getitem__, chosen)
        )
    booked = Booking.objects.values_list("pk", "trip", "date")
    Review.objects.bulk_create(
        (
            Review(
                booking_id=pk,
                trip_id=trip,
                travelled_on=day or now.date(),
                stars=1 + pk % 5,
                text="Well planned, and never rushed. " * 8,
                is_read=pk % 1000 > 0,
            )
            for pk, trip, day in booked
        ),
        batch_size=5000,
    )
    recount(trip.pk for trip in trips)


def time_pages() -> dict[str, float]:
    client, departure = Client(SERVER_NAME="127.0.0.1"), Departure.objects.latest("date")
    client.force_login(User.objects.create(email="trips@example.com", role="trips"))

    def open_page(path: str) -> None:
        if (status := client.get(path).status_code) != 200:
            raise RuntimeError(f"{path} answered {status}")

    paths = {
        "trip": departure.trip.get_absolute_url(),
        "ticket": Booking.objects.earliest("pk").get_absolute_url(),
        "today": "/admin/",
        "translations": "/admin/trips/translations/",
        "bookings": "/admin/etourism/booking/",
        "reviews": "/admin/etourism/review/",
        "calendar": "/admin/trips/calendar/",
        "departure": f"/admin/trips/departures/{departure.pk}/",
    }
    actions: dict[str, Callable[[], object]] = {
        name: partial(open_page, path) for name, path in paths.items()
    }
    actions["hold"] = partial(hold, departure.trip, Party(1), departure.date)
    return {f"{name}_cpu_ms": 1000 * timed(act, TURNS).cpu for name, act in actions.items()}
