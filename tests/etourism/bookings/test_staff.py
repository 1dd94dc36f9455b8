from datetime import timedelta
from decimal import Decimal

import pytest
from django.test import Client
from django.utils import timezone, translation
from rest_framework.test import APIClient

from etourism.bookings.models import Booking
from etourism.catalogue.models import Departure, Extra
from tests.etourism.bookings.support import (
    DETAILS,
    books,
    by_phone,
    mailed_link,
    make_departure,
    paid_by_card,
    refunded,
)
from tests.factories import day
from tests.support import run_queued_jobs
from waypost.api.models import ApiKey
from waypost.cards.models import CardPayment
from waypost.cards.syncing import sync
from waypost.console.home import waiting_for
from waypost.core.models import Installation, Mail

pytestmark = pytest.mark.django_db


def take(client, booking, step, **fields):
    sent = {"step": step} | {f"{step}-{name}": value for name, value in fields.items()}
    page = client.post(booking.admin_address, sent, follow=True)
    booking.refresh_from_db()
    return page.text


def chores(owner):
    return [each.chore.title for each in waiting_for(owner) if each.chore.title.startswith("Trip")]


def test_staff_book_for_a_caller_take_money_move_and_refund(owner, owner_client):
    departure = make_departure()
    other = Departure.objects.create(trip=departure.trip, date=day(70), seats=3, price=900)
    fields = {"day": departure.date, "party_size": 2, "children": 1, "name": "A Caller", "method": "transfer"}
    owner_client.post(f"/admin/trips/book/?trip={departure.trip_id}", fields | {"price": 1200})
    booking = Booking.objects.get()
    assert (booking.status, booking.departure, booking.due_now) == ("confirmed", departure, 300)
    Booking.objects.update(closed_at=timezone.now() - timedelta(days=4))
    assert chores(owner) == ["Trip payments overdue"]
    assert booking.reference in owner_client.get("/admin/etourism/booking/?money=late").text

    payment = {"method": "transfer", "day": day(0)}
    assert "Only $1,200.00 is left" in take(owner_client, booking, "pay", amount=1201, **payment)
    assert "to today" in take(owner_client, booking, "pay", amount=5, **payment | {"day": day(1)})
    take(owner_client, booking, "pay", amount=1200, **payment)
    take(owner_client, booking, "move", day=other.date, keep_price="on")
    take(owner_client, booking, "refund", amount=200)
    assert (booking.departure, booking.price, chores(owner)) == (other, 1000, ["Trip refunds to send"])
    assert booking.reference in owner_client.get("/admin/etourism/booking/?money=refund").text
    take(owner_client, booking, "recordrefund", amount=200, day=day(0))
    assert (books(booking), chores(owner)) == ({"cash": 1000, "deferred_revenue": -1000}, [])
    take(owner_client, booking, "cancelbyterms")
    assert (booking.kept, booking.refund_owed) == (500, 500)


def test_a_part_refund_goes_back_to_the_card(owner_client, stripe):
    booking = paid_by_card(stripe, make_departure())
    for amount in (100, 60):
        take(owner_client, booking, "refund", amount=amount)
    run_queued_jobs()
    assert (refunded(stripe), books(booking)["cash"]) == ([100, 60], 1100)


def test_a_corrected_address_gets_a_new_link_and_the_old_one_ends(owner_client):
    booking = by_phone(make_departure(), email="wrong@example.com")
    old = booking.get_absolute_url()
    take(owner_client, booking, "correct", **DETAILS)
    assert (Client().get(old).status_code, mailed_link()) == (404, booking.get_absolute_url())


def test_the_api_books_and_runs_a_departure(owner):
    secret = ApiKey(name="Shop", scopes=["trips:read", "trips:write"], created_by=owner).issue()
    api, departure = APIClient(headers={"Authorization": f"Bearer {secret}"}), make_departure()
    Extra.objects.create(trip=departure.trip, name="Lunch", price=Decimal(20))

    def post(path, **fields):
        answer = api.post(f"/api/v1/{path}/", fields, format="json")
        assert answer.status_code in (200, 201), answer.text
        return answer.json()

    trip = {"trip": departure.trip.code}
    assert post("departures/weekly", first=day(1), last=day(14), weekdays=[0], **trip) == {"added": 2}
    party = {"adults": 2, "children": 1, "extras": {"Lunch": 2}}
    made = post("bookings", day=departure.date, method="transfer", **trip, **party, **DETAILS)
    assert (made["price"], made["start_time"], len(made["lines"])) == ("1300.00", "09:00:00", 3)
    assert post(f"bookings/{made['id']}/pay", amount=300, method="transfer")["balance"] == "1000.00"
    assert post(f"departures/{departure.pk}/cancel")["seats_taken"] == 3
    run_queued_jobs()
    assert api.get("/api/v1/bookings/").json()["results"][0]["refund_owed"] == "300.00"
    assert post(f"bookings/{made['id']}/record_refund", amount=300)["paid"] == "0.00"


@pytest.mark.parametrize(
    ("in_full", "cents", "balance"), [(True, 10_000, 0), (True, 126_000, 0), (False, 5000, 945)]
)
def test_a_refund_in_stripes_dashboard_is_not_asked_for_again(stripe, in_full, cents, balance):
    booking = paid_by_card(stripe, make_departure(), in_full=in_full)
    stripe.refund(CardPayment.objects.get().intent_id, cents)
    stripe.deliver(Client())
    booking.refresh_from_db()
    assert (booking.price, booking.balance, booking.due_now) == (1260 - cents // 100, balance, 0)
    assert books(booking).get("cash", 0) == booking.paid and len(stripe.all("refund")) == 1


def test_staff_read_of_a_dashboard_refund_in_their_own_language(stripe):
    Installation(contact_email="desk@example.com").save()
    paid_by_card(stripe, make_departure())
    stripe.refund(CardPayment.objects.get().intent_id, 110_000)
    with translation.override("de"):  # a traveller's page asks Stripe before the webhook comes
        sync(CardPayment.objects.get())
    assert Mail.objects.filter(subject__startswith="Refunded $1,100.00 in Stripe").exists()


def test_a_chargeback_is_still_owed(stripe):
    booking = paid_by_card(stripe, make_departure())
    stripe.charge_back(CardPayment.objects.get().intent_id)
    stripe.deliver(Client())
    booking.refresh_from_db()
    assert booking.balance == 1260
