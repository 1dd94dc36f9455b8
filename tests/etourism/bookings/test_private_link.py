import json
from datetime import datetime, time, timedelta
from io import BytesIO

import pytest
from django.test import Client
from django.utils import timezone, translation
from icalendar import Calendar
from pypdf import PdfReader

from etourism.bookings import cards, changes, payments
from etourism.bookings.models import Booking
from etourism.bookings.wording import cancellation_terms
from etourism.catalogue.models import Departure, SiteSettings, Trip
from etourism.visitors.models import Click
from tests.etourism.bookings.support import (
    DETAILS,
    EMAIL,
    allow_other_ways,
    books,
    by_phone,
    mailed_link,
    make_departure,
    paid_by_card,
    pay,
    refunded,
)
from tests.etourism.privacy.test_choices import database
from tests.factories import day
from tests.support import run_job, run_queued_jobs
from waypost.core.models import Installation, Mail
from waypost.errors import Conflict
from waypost.ledger.accruing import post_accrued

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(("in_full", "fee", "refund"), [(True, 630, 630), (False, 315, 0)])
def test_the_refund_is_shown_first_and_goes_by_the_terms_that_stood(traveller, stripe, in_full, fee, refund):
    booking = paid_by_card(stripe, make_departure(), in_full=in_full)
    Trip.objects.update(cancellation_percent=100)
    address = f"/bookings/{booking.token}/cancel/"
    assert traveller.get(address).context["refund"] == refund
    assert "refund has changed" in traveller.post(address, {"fee_seen": 0}, follow=True).text
    assert "refund has changed" in traveller.post(booking.get_absolute_url(), follow=True).text
    traveller.post(address, {"fee_seen": fee})
    run_queued_jobs()
    booking.refresh_from_db()
    assert (sum(refunded(stripe)), booking.balance, booking.refund_owed) == (refund, 0, 0)
    assert books(booking) == {"cash": fee, "trip_revenue": -fee}


def test_if_the_operator_cancels_each_card_gets_back_what_it_paid(stripe):
    booking = paid_by_card(stripe, make_departure(), in_full=False)
    cards.payment_page(booking, booking.balance)
    changes.call_off(pay(stripe, booking))
    run_queued_jobs()
    assert (sorted(refunded(stripe)), books(booking)) == ([315, 945], {})


def test_a_refund_that_the_card_refuses_is_left_to_staff(stripe):
    changes.call_off(booking := paid_by_card(stripe, make_departure()))
    assert not cards.refunds_left_to_staff().exists()
    with pytest.raises(Conflict, match=r"Only \$0.00"):
        payments.record_refund(booking, booking.price)
    run_queued_jobs()
    stripe.fail_refund(stripe.all("refund")[0])
    stripe.deliver(Client())
    assert cards.refunds_left_to_staff().get().refund_owed == 1260
    payments.record_refund(booking, booking.price)
    assert (books(booking), len(refunded(stripe))) == ({}, 1)


@pytest.mark.parametrize(("price", "total"), [(400, 1100), (500, 1300)])
def test_a_new_date_shows_what_it_comes_to_first(traveller, stripe, price, total):
    booking = paid_by_card(stripe, make_departure(days=100))
    other = Departure.objects.create(trip=booking.trip, date=day(120), seats=3, price=price)
    address = f"/bookings/{booking.token}/date/"
    assert other.key in traveller.get(address).text
    shown = traveller.get(address, {"departure": other.key}).context
    assert shown["balance"] - shown["refund"] == total - 1260
    assert (
        "have changed" in traveller.post(address, {"departure": other.key, "price_seen": 1}, follow=True).text
    )
    traveller.post(address, {"departure": other.key, "price_seen": total})
    run_queued_jobs()
    booking.refresh_from_db()
    assert (booking.departure, booking.price, booking.paid) == (other, total, min(total, 1260))


def test_a_move_is_no_way_round_the_fee(traveller, stripe):
    booking = paid_by_card(stripe, make_departure())
    other = Departure.objects.create(trip=booking.trip, date=day(200))
    page = traveller.post(
        f"/bookings/{booking.token}/date/", {"departure": other.key, "price_seen": 1260}, follow=True
    )
    assert "can no longer be changed" in page.text and Booking.objects.get().date == day(60)


def test_the_ticket_has_the_meeting_point_a_calendar_entry_and_a_receipt(traveller, stripe):
    Installation(tax_percent=5).save()
    booking = paid_by_card(
        stripe, make_departure(meeting_point="Pier 3, gate; B", duration=timedelta(hours=4))
    )
    assert "Pier 3, gate; B" in traveller.get(booking.get_absolute_url()).text
    [event] = Calendar.from_ical(traveller.get(f"/bookings/{booking.token}/trip.ics").content).walk("vevent")
    assert (event["dtend"].dt, event["location"]) == (datetime.combine(day(60), time(13)), "Pier 3, gate; B")
    receipt = traveller.get(f"/bookings/{booking.token}/receipt.pdf").getvalue()
    text = PdfReader(BytesIO(receipt)).pages[0].extract_text()
    assert all(each in text for each in (booking.reference, "$960.00", "$1,260.00", "tax at 5%", "$60.00"))


def test_the_price_is_earned_on_the_day_less_its_tax():
    Installation(tax_percent=5).save()
    booking = by_phone(make_departure())
    payments.record_payment(booking, booking.due_now, "transfer")
    Booking.objects.update(date=day(0))
    post_accrued()
    assert books(booking) == {"cash": 315, "unbilled_revenue": 945, "trip_revenue": -1200, "tax": -60}


def test_mail_is_in_the_language_that_they_booked_in():
    SiteSettings(languages=["de"]).save()
    with translation.override("de"):
        booking = by_phone(make_departure())
    changes.call_off(booking)
    with translation.override("de"):
        month = translation.gettext(f"{booking.date:%B}")
    assert booking.language == "de" and f"{booking.date.day}. {month}" in Mail.objects.to(EMAIL).first().body


@pytest.mark.parametrize(
    ("terms", "words"),
    [
        ((1, 0, None), "Free cancellation until the trip starts."),
        ((1, 100, None), "Free cancellation until 1 day before the trip. After that there is no refund."),
        ((1, 0, 7), "Free cancellation until 7 days before the trip. After that there is no refund."),
        ((30, 50, 7), "trip. A fee of 50% if you cancel by 7 days before the trip. After that there is no"),
    ],
)
def test_terms_in_words(terms, words):
    trip = Trip(**dict(zip(Trip.FIELDS[2:], terms, strict=True)))
    assert words in " ".join(cancellation_terms(trip, None))


def test_the_fee_begins_on_the_day_after_the_last_free_one():
    trip = Trip(free_cancellation_days=30, cancellation_percent=50, no_refund_days=7)
    assert [trip.fee_percent(day(days)) for days in (30, 29, 7, 6)] == [0, 50, 50, 100]
    assert cancellation_terms(trip, day(6)) == ["There is no refund if you cancel."]


def book_on_the_site(traveller, stripe):
    departure = make_departure(has_pickup=True)
    traveller.get(traveller.links()[0])
    choice = {"book": 1, "departure": departure.key, "party_size": 2}
    address = traveller.post(departure.trip.get_absolute_url(), choice).url
    secrets = {"name": "Zebedee", "email": "zeb@example.com", "phone": "555 0199"}
    secrets |= {"travellers": "Florence", "pickup": "Roundabout", "message": "Quince"}
    traveller.post(address, secrets | {"way": "card_in_full"})
    return pay(stripe, Booking.objects.get()), secrets.values()


@pytest.mark.parametrize("consent", ["agreed", "off"])
def test_a_booking_teaches_the_ranker_and_the_reports_only_by_consent(
    traveller, owner_client, stripe, consent
):
    traveller.post("/you/consent/", {"consent": consent})
    book_on_the_site(traveller, stripe)
    is_learned = consent == "agreed"
    assert Click.log.filter(kind="booking").count() == is_learned
    report = owner_client.get("/admin/trips/traffic/").context
    assert (report["total"].bookings, report["total"].revenue) == (1, 960)
    assert sum(funnel.revenue for _, funnel in report["by_list"]) == 960 * is_learned
    arms = owner_client.get("/admin/trips/ranking/").context["arms"]
    assert sum(arm.revenue for arm in arms.values()) == 960 * is_learned


def test_the_download_has_a_booking_and_deleting_leaves_its_amounts_without_names(traveller, stripe):
    booking, secrets = book_on_the_site(traveller, stripe)
    [given] = traveller.get("/you/data.json").json()["bookings"]
    assert all(each in json.dumps(given) for each in secrets) and given["payments"][0]["amount"] == "960.00"
    traveller.post("/you/delete/")
    changes.cancel(booking)
    Booking.objects.update(closed_at=timezone.now() - timedelta(days=2))
    run_job("keep_promises_to_forget")
    assert Booking.objects.get().name == "Zebedee"  # while the refund is owed
    run_queued_jobs()
    run_job("keep_promises_to_forget")
    assert not [each for each in secrets if each in repr(database())]
    assert books(booking) == {"cash": 480, "trip_revenue": -480}


def test_a_caller_downloads_and_deletes_by_the_private_link(traveller):
    booking = by_phone(make_departure(), phone="555 0199")
    assert traveller.get(f"/bookings/{booking.token}/data.json").json()["bookings"][0]["phone"] == "555 0199"
    assert (
        "will delete your details" in traveller.post(f"/bookings/{booking.token}/delete/", follow=True).text
    )
    Booking.objects.update(date=day(-1), closed_at=timezone.now() - timedelta(days=2))
    run_job("keep_promises_to_forget")
    assert "555 0199" not in repr(database()) and EMAIL not in repr(database())


def test_no_download_gives_away_the_link_that_confirms_an_address(traveller):
    allow_other_ways()
    departure = make_departure()
    choice = {"book": 1, "departure": departure.key, "party_size": 2}
    address = traveller.post(departure.trip.get_absolute_url(), choice).url
    traveller.post(address, DETAILS | {"way": "transfer"})
    for download in ("/you/data.json", address.replace("checkout/", "data.json")):
        assert EMAIL in (text := traveller.get(download).text) and mailed_link() not in text
