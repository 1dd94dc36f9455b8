import re
from datetime import time, timedelta
from functools import partial

import pytest
from django.utils import timezone

from etourism.bookings import checkout, lifecycle
from etourism.bookings.models import Booking
from etourism.bookings.quotes import Party
from etourism.bookings.seats import seats_taken
from etourism.catalogue.models import Departure, Extra, SiteSettings
from etourism.departures.patterns import add_weekly
from etourism.enquiries.requesting import Enquiry, confirm, request_trip
from tests.etourism.bookings.support import (
    DETAILS,
    EMAIL,
    allow_other_ways,
    at_the_card_page,
    books,
    by_phone,
    hold,
    mailed_link,
    make_departure,
    paid_by_card,
    pay,
    refunded,
    run_out,
    subjects,
)
from tests.factories import day
from tests.support import race, run_job, run_queued_jobs
from waypost.cards.models import CardPayment
from waypost.cards.syncing import sync
from waypost.core.models import Installation, Mail
from waypost.errors import Conflict, Refusal

pytestmark = pytest.mark.django_db


def choose(traveller, departure, **fields):
    choice = {"book": 1, "departure": departure.key, "party_size": 2, "children": 1} | fields
    return traveller.post(departure.trip.get_absolute_url(), choice)


def test_a_trip_is_on_request_until_it_is_chosen_and_there_is_a_way_to_pay(traveller):
    instant, usual = make_departure(), make_departure(is_instant=False)

    def offers():
        return ["Book now" in traveller.get(each.trip.get_absolute_url()).text for each in (instant, usual)]

    assert offers() == [False, False]
    assert "cannot be booked at once" in choose(traveller, instant).text
    allow_other_ways()
    assert offers() == [True, False]
    assert "Request to book" in traveller.get(f"{instant.trip.get_absolute_url()}?ask=1").text


def test_the_total_tax_and_terms_come_before_any_details(traveller):
    allow_other_ways()
    Installation(tax_percent=5).save()
    departure = make_departure(days=100)
    lunch = Extra.objects.create(trip=departure.trip, name="Lunch", price=21)
    choice = {"departure": departure.key, "party_size": 2, "children": 1, f"extra_{lunch.pk}": 2}
    beside_the_form = traveller.get(f"/trips/{departure.trip_id}/total.html", choice).text
    page = traveller.get(traveller.post(departure.trip.get_absolute_url(), choice | {"book": 1}).url).text
    for shown in (beside_the_form, page.partition("Your name")[0]):
        assert all(each in shown for each in ("$1,302.00", "$62.00", "Free cancellation until", "fee is 50%"))
    assert "30 more minutes" in page and seats_taken(departure) == 3


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"party_size": 8}, "Only 8 seats"),
        ({"departure": ""}, "Choose a departure"),
        ({"departure": "soon"}, "valid date"),
        ({"departure": f"{day(60)}T10:00"}, "does not leave at that time"),
        ({"departure": day(61)}, "on request"),
        ({"children": -1}, "greater than"),
    ],
)
def test_a_bad_choice_says_why(traveller, fields, words):
    allow_other_ways()
    choice = {"book": 1, "departure": (departure := make_departure()).key, "party_size": 2, "children": 1}
    assert words in traveller.post(departure.trip.get_absolute_url(), choice | fields).text
    assert not Booking.objects.exists()


def test_going_back_to_choose_again_holds_only_the_new_seats(traveller):
    allow_other_ways()
    departure = make_departure(seats=4)
    choose(traveller, departure)
    assert choose(traveller, departure, party_size=3).status_code == 302
    assert seats_taken(departure) == 4


def test_each_start_time_has_its_own_seats():
    allow_other_ways()
    morning = make_departure(seats=3)
    afternoon = Departure.objects.create(
        trip=morning.trip, date=morning.date, start_time=time(14), seats=3, price=200
    )
    assert [hold(each).price for each in (morning, afternoon)] == [1260, 600]
    with pytest.raises(Conflict, match="full"):
        hold(morning, Party(1))


def test_many_departures_are_offered_a_month_at_a_time(traveller):
    allow_other_ways()
    trip = make_departure().trip
    add_weekly(trip, day(1), day(200), range(7), [time(9), time(14)])
    form = traveller.get(trip.get_absolute_url(), {"month": f"{day(120):%Y-%m}"}).context["form"]
    assert {row["departure"].date.month for row in form.departures} == {day(120).month}
    assert form.chosen == f"{day(120):%Y-%m}-01T09:00"


@pytest.mark.parametrize(("way", "paid"), [("card", 315), ("card_in_full", 1260)])
def test_a_card_pays_the_deposit_or_all_once_however_often_stripe_says_so(traveller, stripe, way, paid):
    card_page = traveller.post(choose(traveller, make_departure()).url, DETAILS | {"way": way}).url
    booking, payment = Booking.objects.get(), CardPayment.objects.get(url=card_page)
    assert "Waiting for your payment" in traveller.get(f"/cards/return/{payment.token}/", follow=True).text
    stripe.pay(payment)
    for _ in range(2):
        stripe.deliver(traveller, keep=True)
    assert "You’re going!" in traveller.get(f"/cards/return/{payment.token}/", follow=True).text
    assert (books(booking), subjects()) == ({"cash": paid, "deferred_revenue": -paid}, ["Confirmed"])


def test_a_deposit_is_not_offered_once_the_balance_is_due(traveller, stripe):
    page = traveller.get(choose(traveller, make_departure(days=30)).url)
    assert [way["now"] for way in page.context["form"].ways] == [1260]


def test_when_stripe_is_down_the_form_keeps_what_was_typed(traveller, stripe):
    stripe.is_down = True
    page = traveller.post(choose(traveller, make_departure()).url, DETAILS | {"way": "card"}).text
    assert "did not answer" in page and 'value="A Traveller"' in page


@pytest.mark.parametrize("way", ["transfer", "on_the_day"])
def test_without_a_card_the_seats_are_kept_only_once_the_address_is_confirmed(traveller, way):
    allow_other_ways()
    address = choose(traveller, make_departure()).url
    traveller.post(address, DETAILS | {"way": way, "email": "mistyped@example.com"})
    first_link = mailed_link()
    page = traveller.post(address, DETAILS | {"way": way}, follow=True).text
    link, booking = mailed_link(), Booking.objects.get()
    assert "Check your email" in page and link.split("/")[-2] not in page
    traveller.get(link)
    assert "out of date" in traveller.post(first_link, follow=True).text
    assert Booking.objects.get().status == "held"
    for _ in range(2):
        assert "You’re going!" in traveller.post(link, follow=True).text
    assert subjects()[1:] == ["Confirmed"]
    words = "$315.00 now. The balance of $945.00" if way == "transfer" else "$1,260.00 on the day"
    assert words in booking.mail().to(EMAIL).first().body


def test_an_address_confirmed_after_the_seats_went_books_nothing(traveller):
    allow_other_ways()
    departure = make_departure(seats=3)
    late = hold(departure)
    checkout.give_details(late, checkout.Details(**DETAILS), "transfer")
    link = mailed_link()
    run_out(late)
    by_phone(departure, Party(1))
    assert "Only 2 seats are left" in traveller.post(link, follow=True).text
    assert seats_taken(departure) == 1


@pytest.mark.parametrize("is_marked", [False, True])
def test_a_late_payment_books_the_seats_if_they_are_still_free(stripe, is_marked):
    run_out(booking := at_the_card_page(make_departure(seats=3)))
    if is_marked:
        run_job("expire_trip_requests")
    assert (pay(stripe, booking).status, subjects()) == ("confirmed", ["Confirmed"])


def test_a_payment_after_the_seats_have_gone_is_refunded_and_both_are_told(stripe):
    Installation(contact_email="office@example.com").save()
    departure = make_departure(seats=3)
    run_out(late := at_the_card_page(departure))
    hold(departure)
    pay(stripe, late)
    run_queued_jobs()
    late.refresh_from_db()
    assert (late.status, late.paid, refunded(stripe), books(late)) == ("expired", 0, [1260], {})
    assert subjects() == [f"We could not book {departure.trip}"]
    assert subjects("office@example.com") == ["A payment of $1,260.00 came too late, and goes back"]


def test_the_balance_is_asked_for_once_when_it_is_due(traveller, stripe):
    booking = paid_by_card(stripe, make_departure(), in_full=False)
    assert run_job("ask_for_trip_balances").result["asked"] == 0
    Booking.objects.update(balance_days=60)
    assert [run_job("ask_for_trip_balances").result["asked"] for _ in range(2)] == [1, 0]
    assert "Please pay $945.00 now" in Mail.objects.first().body
    traveller.post(f"/bookings/{booking.token}/pay/")
    assert (pay(stripe, booking).paid, booking.balance) == (1260, 0)


@pytest.mark.parametrize(
    ("is_instant", "bills_requests", "due"), [(False, False, 0), (False, True, 315), (True, False, 315)]
)
def test_card_keys_alone_ask_no_confirmed_request_to_pay(stripe, is_instant, bills_requests, due):
    SiteSettings(bills_requests=bills_requests).save()
    departure = make_departure(is_instant=is_instant)
    confirm(asked := request_trip(departure.trip, Enquiry("A", EMAIL, 3, departure.date, children=1)))
    assert (asked.price, asked.due_now) == (1260, due)
    assert bool(re.search(r"\bpay\b", Mail.objects.to(EMAIL).first().body)) == bool(due)


def test_a_request_is_not_billed_without_a_way_to_pay():
    SiteSettings(bills_requests=True).save()
    departure = make_departure()
    confirm(asked := request_trip(departure.trip, Enquiry("A", EMAIL, 3, departure.date, children=1)))
    assert (asked.price, asked.balance) == (1260, 0)


def test_checkouts_that_were_left_are_forgotten():
    allow_other_ways()
    departure = make_departure()
    hold(departure)
    checkout.give_details(hold(departure), checkout.Details(**DETAILS), "transfer")
    Booking.objects.update(expires_at=timezone.now() - timedelta(days=31))
    lifecycle.expire_overdue()
    lifecycle.forget_abandoned()
    assert (Booking.objects.get().email, Mail.objects.count()) == ("", 0)


def test_extras_are_checked():
    allow_other_ways()
    departure = make_departure()
    Extra.objects.create(trip=departure.trip, name="Lunch", price=20)
    for extras in ({"Lunch": 3}, {"Lunch": -1}, {"Dinner": 1}):
        with pytest.raises(Refusal):
            hold(departure, Party(2, 0, extras))


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_eight_buyers_racing_for_the_last_seats_never_oversell():
    SiteSettings(takes_payment_on_the_day=True).save()
    departure = make_departure(seats=3)
    ways = [
        partial(hold, departure, Party(1)),
        partial(by_phone, departure, Party(1)),
        partial(request_trip, departure.trip, Enquiry("A", EMAIL, 1, departure.date)),
    ]
    outcomes = race((ways * 3)[:8])
    assert (sum(isinstance(each, Conflict) for each in outcomes), seats_taken(departure)) == (5, 3)


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_eight_late_payments_racing_get_the_seats_that_there_are_and_the_rest_a_refund(stripe):
    departure = make_departure(seats=3)
    for _ in range(8):
        run_out(at_the_card_page(departure, Party(1)))
    for payment in CardPayment.objects.all():
        stripe.pay(payment)
    outcomes = race([partial(sync, payment) for payment in CardPayment.objects.all()])
    assert not [each for each in outcomes if isinstance(each, Exception)]
    run_queued_jobs()
    assert (seats_taken(departure), refunded(stripe)) == (3, [480] * 5)
