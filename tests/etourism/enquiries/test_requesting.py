import re
from datetime import timedelta
from functools import partial
from html import unescape

import pytest
from django.utils import timezone

from etourism.bookings.models import Booking
from etourism.bookings.seats import seats_taken
from etourism.catalogue.models import Departure
from etourism.enquiries.requesting import Enquiry, cancel, confirm, decline, request_trip
from tests.etourism.bookings.support import trip_form
from tests.factories import day, make_trip, make_user
from tests.support import page_token, race, run_job
from waypost.core.models import Installation, Mail
from waypost.errors import Conflict, Refusal

FORM = {"name": "A Traveller", "email": "traveller@example.com", "party_size": 2}


@pytest.fixture
def departure(db):
    return Departure.objects.create(trip=make_trip(price_min=100), date=day(30), seats=4, price=120)


def ask(departure, party_size, **fields):
    fields = {"day": departure.date} | fields
    return request_trip(departure.trip, Enquiry("A Traveller", "traveller@example.com", party_size, **fields))


def test_both_sides_get_mail_and_the_guest_follows_a_private_link(traveller, owner_client, departure):
    Installation(contact_email="office@example.com").save()
    link = traveller.post(departure.trip.get_absolute_url(), FORM | {"departure": departure.date}).url
    asked = Booking.objects.get()
    assert (asked.departure, asked.price) == (departure, 240)
    owner_client.post(f"/admin/trips/requests/{asked.pk}/", {"answer": "confirm", "reply": "Meet at nine."})
    assert "Meet at nine." in traveller.get(link).text
    to_traveller = Mail.objects.to(FORM["email"])
    assert to_traveller[0].subject == f"Confirmed: {departure.trip}"
    assert (len(to_traveller), Mail.objects.count(), link in to_traveller[0].body) == (2, 4, True)
    assert traveller.get("/requests/guess/").status_code == 404
    traveller.post(link)
    assert seats_taken(departure) == 0


@pytest.mark.parametrize("release", [decline, cancel])
def test_a_request_holds_its_seats_until_it_ends(departure, release):
    first = ask(departure, 3)
    with pytest.raises(Conflict, match="Only 1 seat is left"):
        ask(departure, 2)
    release(first)
    confirm(ask(departure, 4))
    with pytest.raises(Conflict):
        confirm(first)


def test_a_request_that_has_run_out_blocks_nobody_before_any_job(departure):
    late = ask(departure, 4)
    Booking.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    ask(departure, 4)
    with pytest.raises(Conflict, match="expired"):
        confirm(late)
    assert run_job("expire_trip_requests").result == {"expired": 1}
    assert "has expired" in Mail.objects.first().subject


def test_a_request_for_any_date_takes_seats_when_it_is_given_one(departure):
    ask(departure, 3)
    open_ended = ask(departure, 2, day=None)
    with pytest.raises(Refusal, match="Give the date"):
        confirm(open_ended)
    with pytest.raises(Conflict):
        confirm(open_ended, day=departure.date)
    confirm(open_ended, day=day(31))
    assert (open_ended.status, open_ended.date, seats_taken(departure)) == ("confirmed", day(31), 3)


def test_a_large_party_pays_for_several_groups(db):
    trip = make_trip(price_min=300, price_per="group", group_size=4)
    assert [request_trip(trip, Enquiry("A", "a@example.com", size)).price for size in (4, 5)] == [300, 600]


def test_a_repeat_makes_one_request_and_another_date_from_the_same_page_makes_its_own(traveller, departure):
    address = departure.trip.get_absolute_url()
    form = FORM | page_token(traveller, address)
    first, other, again = (traveller.post(address, form | {"other_date": day(n)}).url for n in (5, 6, 5))
    assert first == again != other
    assert {each.get_absolute_url(): each.date for each in Booking.objects.all()} == {
        first: day(5),
        other: day(6),
    }


def test_a_request_is_not_taken_at_a_price_that_was_not_shown(traveller, departure):
    address = departure.trip.get_absolute_url()
    form = FORM | {"departure": departure.date, "prices_seen": traveller.get(address).context["form"].prices}
    Departure.objects.update(price=150)
    refused = traveller.post(address, form)
    assert "prices have changed" in refused.text and not Booking.objects.exists()
    traveller.post(address, form | {"prices_seen": refused.context["form"].prices})
    assert Booking.objects.get().price == 300


@pytest.mark.parametrize("agreed", [200, 240])
def test_confirming_a_date_with_another_price_asks_for_the_price(owner_client, departure, agreed):
    asked = ask(departure, 2, day=day(5))
    address, answer = f"/admin/trips/requests/{asked.pk}/", {"answer": "confirm", "day": departure.date}
    assert "costs this party $240.00, and they were shown $200.00" in owner_client.post(address, answer).text
    assert Booking.objects.values_list("status", "date", "price").get() == ("waiting", day(5), 200)
    owner_client.post(address, answer | {"price": agreed})
    assert Booking.objects.values_list("status", "date", "price").get() == ("confirmed", day(30), agreed)


def test_from_is_the_lowest_price_that_can_still_be_had(traveller, db):
    trip = make_trip(price_min=500)
    cheap = Departure.objects.create(trip=trip, date=day(30), seats=2, price=350)
    Departure.objects.create(trip=trip, date=day(-3), price=100)

    def shown():
        return [
            re.search(r"From <strong>(.*?)<", traveller.get(each).text)[1]
            for each in ("/", trip.get_absolute_url())
        ]

    assert shown() == ["$350", "$350"] and traveller.trips("/?price=300-400") == [trip]
    ask(cheap, 2)
    assert shown() == ["$500", "$500"] and traveller.trips("/?price=300-400") == []


def test_the_month_filter_lists_dates_with_seats_and_leads_to_one(traveller, departure):
    wanted = Departure.objects.create(trip=departure.trip, date=day(90), seats=2)
    address = f"/?month={wanted.date:%Y-%m}"
    [link] = traveller.links(address)
    assert traveller.get(unescape(link)).context["form"].chosen == str(wanted.date)
    ask(wanted, 2)
    assert traveller.links(address) == []


@pytest.mark.parametrize("where", ["its own page", "the trip's page"])
def test_a_departure_can_be_removed_once_nobody_holds_seats(owner_client, departure, where):
    trip, asked = departure.trip, ask(departure, 2)
    address, fields = f"/admin/etourism/departure/{departure.pk}/delete/", {"post": "yes"}
    if where == "the trip's page":
        row = {"id": departure.pk, "trip": trip.pk, "date": departure.date, "seats": 4, "DELETE": "on"}
        address = f"/admin/etourism/trip/{trip.pk}/change/"
        fields = {f"departures-0-{name}": value for name, value in row.items()} | trip_form(code=trip.code)
        for part, count in (("departures", 1), ("photos", 0)):
            fields |= {f"{part}-TOTAL_FORMS": count, f"{part}-INITIAL_FORMS": count}
    assert "Cancel the departure first" in owner_client.post(address, fields).text
    cancel(asked)
    owner_client.post(address, fields)
    assert not Departure.objects.exists()
    assert Booking.objects.get().date == day(30)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"party_size": 0}, "greater than"),
        ({"other_date": day(-2)}, "has passed"),
        ({"email": "x"}, "valid email"),
    ],
)
def test_a_bad_request_says_why_and_keeps_what_was_typed(traveller, departure, fields, words):
    page = traveller.post(departure.trip.get_absolute_url(), FORM | fields).text
    assert words in page
    assert 'value="A Traveller"' in page
    assert not Booking.objects.exists()


def test_requests_are_rate_limited(traveller, departure, monkeypatch):
    monkeypatch.setattr("etourism.site.trip.REQUESTS_AN_HOUR", 1)
    assert 429 in [traveller.post(departure.trip.get_absolute_url(), FORM).status_code for _ in range(3)]


@pytest.mark.parametrize(("role", "status"), [("trips", 302), ("sales", 403), ("read_only", 403)])
def test_only_the_trips_role_answers(client, departure, role, status):
    client.force_login(make_user(role=role))
    address = f"/admin/trips/requests/{ask(departure, 1).pk}/"
    assert client.post(address, {"answer": "decline"}).status_code == status


@pytest.mark.parametrize(
    ("change", "words"), [({"seats": 2}, "3 seats are"), ({"date": day(31)}, "hold seats")]
)
def test_the_admin_cannot_take_held_seats_away(owner_client, departure, change, words):
    ask(departure, 3)
    fields = {"date": departure.date, "seats": 4} | change
    assert words in owner_client.post(f"/admin/etourism/departure/{departure.pk}/change/", fields).text


@pytest.mark.race
def test_racing_requests_never_oversell(transactional_db, departure):
    outcomes = race([partial(ask, departure, 1)] * 8)
    assert sum(isinstance(outcome, Conflict) for outcome in outcomes) == seats_taken(departure) == 4
