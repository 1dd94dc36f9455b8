from datetime import time

import pytest

from etourism.bookings import changes
from etourism.bookings.models import Booking
from etourism.bookings.quotes import Party
from etourism.bookings.seats import seats_taken
from etourism.catalogue.models import Departure
from etourism.departures import cancelling
from etourism.departures.manifests import renew_guide_link
from etourism.enquiries.requesting import Enquiry, request_trip
from tests.etourism.bookings.support import (
    EMAIL,
    at_the_card_page,
    books,
    by_phone,
    hold,
    make_departure,
    paid_by_card,
    pay,
    refunded,
    subjects,
)
from tests.factories import day, make_trip, make_user
from tests.support import race, run_job, run_queued_jobs
from waypost.core.models import Mail
from waypost.errors import Conflict

pytestmark = pytest.mark.django_db


def test_a_weekly_pattern_fills_the_calendar_and_bears_repeating(owner_client):
    trip = make_trip(price_min=50)
    request_trip(trip, Enquiry("A", EMAIL, 5, day(7)))
    pattern = {"trip": trip.pk, "weekdays": [day(7).weekday()], "start_times": "9:00, 2:30 pm"}
    pattern |= {"first": day(1), "last": day(21), "seats": 10}
    assert "5 seats are" in owner_client.post("/admin/trips/pattern/", pattern | {"seats": 4}).text
    assert (
        "Write times like" in owner_client.post("/admin/trips/pattern/", pattern | {"start_times": "25"}).text
    )
    for added in (6, 0):
        assert f"added: {added}." in owner_client.post("/admin/trips/pattern/", pattern, follow=True).text
    weeks = owner_client.get("/admin/trips/calendar/", {"month": day(7)}).context["weeks"]
    [shown] = [each for week in weeks for each in week if each.date == day(7)]
    assert [(each.start_time, each.taken) for each in shown.departures] == [(time(9), 5), (time(14, 30), 0)]


def test_a_busy_day_shows_its_fullest(owner_client):
    departures = [make_departure() for _ in range(6)]
    by_phone(departures[-1])
    page = owner_client.get("/admin/trips/calendar/", {"month": day(60)}).text
    assert "3/8" in page and "2 more" in page
    assert len(owner_client.get(f"/admin/etourism/departure/?date={day(60)}").context["cl"].result_list) == 6


def test_the_guide_sees_the_manifest_checks_in_and_takes_the_balance(client, owner_client):
    departure = Departure.objects.create(trip=make_trip(price_min=100), date=day(0))
    booking = by_phone(
        departure, method="on_the_day", travellers="B Traveller", pickup="Pier 3", message="No nuts"
    )
    stranger = by_phone(make_departure())
    office = f"/admin/trips/departures/{departure.pk}/"
    link = owner_client.post(office, {"step": "guidelink"}, follow=True).context["guide_link"]
    ticket = f"/tickets/{booking.reference}/"
    assert "Show this code" in client.get(ticket).text
    page = client.get(link).text
    assert all(each in page for each in ("A Traveller", "B Traveller", "Pier 3", "No nuts", "$300.00"))
    assert client.get(ticket).url.endswith(f"#{booking.reference}")
    assert "not valid for this departure" in client.get(f"/tickets/{stranger.reference}/", follow=True).text
    assert client.post(link, {"party": stranger.reference, "is_here": "true"}).status_code == 404
    client.post(link, {"party": booking.reference, "is_here": "true"})
    for _ in range(2):
        client.post(link, {"party": booking.reference, "taken": "300.00"})
    booking.refresh_from_db()
    assert (booking.can_cancel, books(booking)) == (False, {"cash": 300, "trip_revenue": -300})

    client.force_login(make_user(role="read_only"))
    assert not client.get(office).context["guide_link"]
    renew_guide_link(departure)
    assert client.get(link).status_code == 404
    Departure.objects.filter(pk=departure.pk).update(date=day(-3))
    assert client.get(f"/guide/{departure.guide_token}/").status_code == 404


def three_paid(stripe):
    departure, addresses = make_departure(seats=12), [f"{name}@example.com" for name in "abc"]
    for address in addresses:
        paid_by_card(stripe, departure, email=address)
    return departure, addresses


def test_cancelling_refunds_and_tells_everyone_once_though_the_jobs_are_killed(
    owner_client, stripe, monkeypatch
):
    departure, addresses = three_paid(stripe)
    paying = at_the_card_page(departure)
    step = {"step": "canceldeparture", "canceldeparture-note": "A storm is coming."}
    owner_client.post(f"/admin/trips/departures/{departure.pk}/", step)
    with pytest.raises(Conflict, match="cancelled"):
        hold(departure, Party(1))

    def dies_on_the_second(booking, *arguments, **options):
        changes.call_off(booking, *arguments, **options)
        if booking.email == addresses[1]:
            raise SystemExit

    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(cancelling, "call_off", dies_on_the_second)
        cancelling.call_off_stranded()
    pay(stripe, paying)
    stripe.loses_answers = True
    with pytest.raises(AssertionError, match="did not answer"):
        run_job("sync_cards")
    stripe.loses_answers = False
    for kind in ("call_off_bookings", "sync_cards") * 2:
        run_job(kind)
    assert (refunded(stripe), seats_taken(departure)) == ([1260] * 4, 0)
    assert [subjects(address) for address in addresses] == [["Confirmed", "Cancelled"]] * 3
    assert "A storm is coming." in Mail.objects.to(addresses[1]).first().body
    assert [books(booking) for booking in Booking.objects.all()] == [{}] * 4


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_racing_jobs_and_travellers_cancel_each_booking_once(stripe):
    departure, addresses = three_paid(stripe)
    cancelling.cancel_departure(departure)
    outcomes = race(
        [cancelling.call_off_stranded] * 6 + [lambda: changes.cancel(Booking.objects.first())] * 2
    )
    assert not [each for each in outcomes if isinstance(each, Exception) and not isinstance(each, Conflict)]
    run_queued_jobs()
    assert refunded(stripe) == [1260] * 3
    assert [subjects(address) for address in addresses] == [["Confirmed", "Cancelled"]] * 3
