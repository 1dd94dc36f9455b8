from importlib import import_module

import numpy as np
import pytest
from django.apps import apps

from billboards.audience.models import AudienceCount
from billboards.creatives.library import set_status
from billboards.creatives.models import Creative
from etourism.bookings.models import Booking
from etourism.bookings.quotes import Party
from tests.billboards.support import at, decide
from tests.etourism.bookings.support import by_phone, make_departure
from tests.factories import day, make_screen, make_trip
from tests.support import run_job, run_queued_jobs
from waypost.core.models import Installation
from waypost.promotions.choosing import rank
from waypost.promotions.models import PromotingScreen, Promotion, source_of
from waypost.promotions.placing import need_of_travellers
from waypost.promotions.results import results

PHONE = {
    "user-agent": "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Mobile Safari/604.1"
}


def test_the_sites_response_decides_until_scans_say_otherwise():
    response, random = np.array([4.0, 1.0, 1.0]), np.random.default_rng(0)
    plays, scans = np.zeros((2, 3)), np.zeros((2, 3))
    assert [trips[0] for trips in rank(response, plays, scans, random)] == [0, 0]
    scans = np.array([[10, 90, 10], [10, 10, 90]])
    assert [trips[0] for trips in rank(response, plays + 20_000, scans, random)] == [1, 2]


def test_a_roadside_screen_never_gets_a_code(owner_client):
    make_trip()
    roadside = make_screen(venue_type=301)
    owner_client.post("/admin/promotions/", {"screens": [roadside.pk], "trips_at_once": 1})
    assert not PromotingScreen.objects.exists()
    PromotingScreen.objects.create(face=roadside)  # as if it had been moved since
    run_job("promote_trips")
    assert not Promotion.objects.exists()


def test_artwork_follows_the_trip_and_stops_when_it_is_hidden(owner_client):
    trip, screen = make_trip(price_min=50), make_screen(size="27 x 48 in")
    owner_client.post("/admin/promotions/", {"screens": [screen.pk], "trips_at_once": 2})
    run_queued_jobs()
    run_job("promote_trips")
    first = Creative.objects.playable().get()
    assert (first.width, first.height) == (1080, 1920)
    trip.price_min = 60
    trip.save()
    run_job("promote_trips")
    assert Creative.objects.playable().get() != first
    trip.is_hidden = True
    trip.save()
    run_job("promote_trips")
    assert not Creative.objects.playable().exists()


@pytest.mark.django_db
def test_a_phone_counts_once_a_crawler_never_and_neither_is_audience(client):
    trip = make_trip()
    PromotingScreen.objects.create(face=make_screen())
    run_job("promote_trips")
    address = f"/go/{Promotion.objects.get().token}/"
    client.get(address, headers={"user-agent": "Googlebot/2.1"})
    assert Promotion.objects.get().scans == 0
    assert {client.get(address, headers=PHONE).url for _ in range(3)} == {trip.get_absolute_url()}
    assert (Promotion.objects.get().scans, AudienceCount.objects.count()) == (1, 0)


def test_what_staff_withdraw_stays_off_and_what_merely_rested_comes_back(owner_client):
    trips, screen = [make_trip(), make_trip()], make_screen()
    make_screen(venue_type=301)
    owner_client.post("/admin/promotions/", {"everywhere": "on", "trips_at_once": 1})
    run_queued_jobs()
    first = Promotion.objects.get(face=screen)
    set_status(first.creative, Creative.Status.WITHDRAWN)
    run_job("promote_trips")
    second = Creative.objects.playable().get().promotion
    assert {first.trip, second.trip} == set(trips)

    for is_hidden, playing in ((True, []), (False, [second.creative])):
        second.trip.is_hidden = is_hidden
        second.trip.save()
        run_job("promote_trips")
        assert list(Creative.objects.playable()) == playing


@pytest.mark.django_db
def test_after_an_upgrade_a_promotion_that_had_rested_comes_back():
    make_trip()
    PromotingScreen.objects.create(face=make_screen())
    run_job("promote_trips")
    set_status(Creative.objects.get(), Creative.Status.WITHDRAWN)
    import_module("waypost.project.migrations.0002_resting_promotions").rest_the_withdrawn(apps, None)
    run_job("promote_trips")
    assert Creative.objects.get().status == Creative.Status.APPROVED


def test_a_hidden_trip_leaves_the_screen_at_once_and_another_takes_its_place(owner_client):
    make_trip(), make_trip()
    PromotingScreen.objects.create(face=(face := make_screen()), trips_at_once=1)
    run_job("promote_trips")
    first = Promotion.objects.get()

    def shown():
        return {spot.creative and spot.creative.id for spot in decide(face, at(1), at(1, 1))}

    assert shown() == {first.creative_id}
    owner_client.post("/admin/etourism/trip/", {"action": "hide", "_selected_action": first.trip_id})
    assert shown() == {None}
    run_queued_jobs()
    assert shown() == {Promotion.objects.exclude(trip=first.trip).get().creative_id}

    installation = Installation.current()
    installation.has_trips = False
    installation.save()
    assert shown() == {None}


@pytest.mark.django_db
def test_a_request_counts_for_its_own_trips_code_whichever_was_scanned_last(client):
    first, second = make_trip(), make_trip()
    PromotingScreen.objects.create(face=(face := make_screen()))
    run_job("promote_trips")
    unscanned = make_trip()
    for trip in (first, second):
        client.get(f"/go/{Promotion.objects.get(trip=trip).token}/", headers=PHONE)
    for trip in (first, unscanned):
        form = {"name": "A", "email": "a@example.com", "party_size": 2}
        assert client.post(trip.get_absolute_url(), form, headers=PHONE).status_code == 302
    assert {pair: each.requests for pair, each in results().items()} == {
        (face.pk, first.pk): 1,
        (face.pk, second.pk): 0,
    }


def test_screens_favour_empty_seats_and_show_what_they_brought(owner_client):
    full, busy, empty = (make_departure(days=10, seats=10) for _ in range(3))
    by_phone(full, Party(10))
    booking = by_phone(busy, Party(9))
    screen = make_screen(venue_type=205)
    PromotingScreen.objects.create(face=screen, trips_at_once=3)
    run_job("promote_trips")
    assert {each.trip for each in Promotion.objects.all()} == {busy.trip, empty.trip}
    need = need_of_travellers(day(0))
    assert [need[each.trip_id] for each in (full, busy, empty)] == [0, 1.1, 2]
    untried = np.zeros((500, 2))
    ranked = rank(np.ones(2), untried, untried, np.random.default_rng(0), np.array([1.1, 2]))
    assert np.mean([trips[0] for trips in ranked]) > 0.8

    Booking.objects.filter(pk=booking.pk).update(source=source_of(screen.pk, empty.trip_id))
    assert owner_client.get("/admin/promotions/").context["by_screen"] == [(screen, 4320)]
