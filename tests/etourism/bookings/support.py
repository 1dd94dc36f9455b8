import re
from datetime import time, timedelta

from django.db.models import Sum
from django.test import Client
from django.utils import timezone

from etourism.bookings import cards, checkout
from etourism.bookings.models import Booking
from etourism.bookings.quotes import Party
from etourism.catalogue.models import Departure, SiteSettings, Trip
from tests.factories import day, make_trip
from waypost.cards.models import CardPayment
from waypost.core.models import Mail
from waypost.ledger.models import Leg

EMAIL = "traveller@example.com"
DETAILS = {"name": "A Traveller", "email": EMAIL}
FAMILY = Party(2, 1)


def make_departure(days=60, seats=8, **fields):
    """Two adults and a child pay 1,260, with a deposit of 315 and a fee of half from 90 days before."""
    terms = {"deposit_percent": 25, "free_cancellation_days": 90, "cancellation_percent": 50}
    trip = make_trip(**{"price_min": 480, "child_price": 300, "is_instant": True} | terms | fields)
    return Departure.objects.create(trip=trip, date=day(days), start_time=time(9), seats=seats)


def allow_other_ways():
    SiteSettings(transfer_details="Example Bank 123", takes_payment_on_the_day=True).save()


def hold(departure, party=FAMILY, **options):
    return checkout.hold(departure.trip, party, departure.date, departure.start_time, **options)


def at_the_card_page(departure, party=FAMILY, in_full=True, email=EMAIL):
    booking = hold(departure, party)
    checkout.give_details(booking, checkout.Details("A Traveller", email), "card")
    cards.payment_page(booking, booking.price if in_full else booking.due_now)
    return booking


def pay(stripe, booking):
    stripe.pay(CardPayment.objects.of(booking).get(state="open"))
    assert set(stripe.deliver(Client())) == {200}
    booking.refresh_from_db()
    return booking


def paid_by_card(stripe, departure, **options):
    return pay(stripe, at_the_card_page(departure, **options))


def by_phone(departure, party=FAMILY, method="transfer", **details):
    details = checkout.Details(**DETAILS | details)
    return checkout.book_for_caller(
        departure.trip, party, departure.date, departure.start_time, details, method
    )


def run_out(booking):
    Booking.objects.filter(pk=booking.pk).update(expires_at=timezone.now() - timedelta(seconds=1))


def refunded(stripe):
    return [each["amount"] / 100 for each in stripe.all("refund")]


def books(booking):
    """Each account's balance for it, where that is not zero."""
    balances = dict(Leg.objects.of_source(booking).values_list("account").annotate(Sum("amount")))
    return {account: amount for account, amount in balances.items() if amount}


def subjects(address=EMAIL):
    return [mail.subject.partition(":")[0] for mail in Mail.objects.to(address).order_by("pk")]


def mailed_link():
    return re.search(r"/bookings/\S+", Mail.objects.first().body)[0]


def trip_form(**fields):
    """What the admin's form for a trip sends when only these are filled in."""
    defaults = {name: getattr(Trip(), name) for name in (*Trip.FIELDS[:-1], "child_age", "price_per")}
    return defaults | {"extras-TOTAL_FORMS": 0, "extras-INITIAL_FORMS": 0} | fields
