from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from etourism.bookings.models import Booking
from etourism.catalogue.models import SiteSettings
from etourism.privacy.choices import LISTS_KEPT, join_account
from etourism.visitors.models import Click, FailedSearch, ServedList, Visitor
from etourism.visitors.recording import record_arrival, set_wish
from tests.etourism.traveller import Traveller
from tests.factories import PASSWORD, make_user
from tests.support import run_job
from waypost.accounts.models import User

pytestmark = pytest.mark.usefixtures("trips")


def sign_in(traveller, user):
    assert traveller.post("/accounts/login/", {"login": user.email, "password": PASSWORD}).status_code == 302


def is_known(traveller):
    return "Picked for you" in traveller.get("/").text


def test_a_guests_clicks_join_the_account_once_and_the_next_person_inherits_nothing(traveller):
    user = make_user()
    traveller.look_at("Diving", 3)
    sign_in(traveller, user)
    traveller.look_at("Beach", 2)
    assert Click.objects.filter(visitor__user=user).count() == 5
    traveller.post("/accounts/logout/")
    assert not is_known(traveller)
    sign_in(traveller, user)
    assert Click.objects.filter(visitor__user=user).count() == 5
    assert is_known(traveller)


@pytest.mark.parametrize(("consent", "lasts"), [("visit", False), ("agreed", True)])
def test_only_agreeing_outlasts_the_visit(traveller, consent, lasts):
    SiteSettings.objects.create(control_percent=0)
    traveller.look_at("Diving", 1)
    assert not traveller.cookies["visitor"]["max-age"]
    traveller.post("/you/consent/", {"consent": consent})
    assert bool(traveller.cookies["visitor"]["max-age"]) == lasts
    Visitor.objects.update(
        created_at=F("created_at") - timedelta(days=1), visit_ends_at=F("visit_ends_at") - timedelta(days=1)
    )
    assert is_known(traveller) == lasts


def test_global_privacy_control_leaves_no_trace():
    traveller = Traveller(**{"sec-gpc": "1"})
    traveller.look_at("Diving", 2)
    traveller.post("/you/consent/", {"consent": "agreed"})
    assert not Visitor.objects.exists()
    assert "visitor" not in traveller.cookies
    assert len(traveller.trips()) == 10


def test_an_imported_visitors_key_is_no_cookie(traveller, trips):
    Click.objects.create(visitor=Visitor.objects.create(key="v-1"), trip=trips[0])
    traveller.cookies["visitor"] = "v-1"
    assert not is_known(traveller)


def test_turning_it_off_forgets_and_stops_recording_but_wishes_work(traveller, trips):
    traveller.look_at("Diving", 2)
    traveller.post("/you/consent/", {"consent": "off"})
    traveller.look_at("Diving", 2)
    traveller.post(f"/you/wishes/{trips[0].pk}/")
    assert not Click.log.exists()
    assert not ServedList.objects.exists()
    assert traveller.trips("/you/", "wishes") == [trips[0]]


def test_a_traveller_sees_downloads_and_resets_what_was_learned(traveller):
    traveller.look_at("Diving", 2)
    assert "<span>Diving</span><span>100%</span>" in traveller.get("/you/preferences/").text
    assert (
        len(traveller.trips("/you/", "recent")) == len(traveller.get("/you/data.json").json()["actions"]) == 2
    )
    traveller.post("/you/reset/")
    assert not is_known(traveller)
    assert traveller.trips("/you/", "recent") == []


def test_a_wish_survives_a_double_click_and_gives_its_reason(traveller, trips):
    for _ in range(2):
        response = traveller.post(f"/you/wishes/{trips[0].pk}/", {"was": "false", "next": "//example.com/"})
    assert response.url == "/"
    assert f"Because you saved {trips[0]}" in traveller.get("/").text
    traveller.post(f"/you/wishes/{trips[0].pk}/", {"was": "true"})
    assert not is_known(traveller)


def test_not_interested_hides_a_trip_until_it_is_undone(traveller, trips):
    address = f"/you/not-interested/{trips[0].pk}/"
    assert traveller.get(address).status_code == 405
    traveller.post(address)
    assert trips[0] not in traveller.trips("/?sort=price")
    traveller.post(address, {"was": "true"})
    assert trips[0] in traveller.trips("/?sort=price")


def test_deleting_takes_the_account_and_keeps_only_requests_still_to_come(traveller, trips):
    sign_in(traveller, make_user())
    traveller.look_at("Diving", 1)
    for trip in trips[:2]:
        response = traveller.post(
            trip.get_absolute_url(), {"name": "A", "email": "a@example.com", "party_size": 1}
        )
    traveller.post(response.url)
    traveller.post("/you/delete/")
    assert not any(records.exists() for records in (User.objects, Visitor.objects, Click.log))
    assert dict(Booking.objects.values_list("status", "email")) == {
        "waiting": "a@example.com",
        "cancelled": "",
    }


def test_staff_keep_their_account(owner_client):
    owner_client.post("/you/delete/")
    assert User.objects.exists()


def test_old_lists_go_unless_they_were_clicked(traveller):
    traveller.look_at("Diving", 1)
    Traveller().get("/")
    long_ago = timezone.now() - timedelta(days=100)
    ServedList.objects.update(served_at=long_ago, is_tallied=True)
    Visitor.objects.update(created_at=long_ago)
    run_job("forget_visits")
    assert ServedList.objects.get() == Click.objects.get().served_list
    assert Visitor.objects.count() == 1


def test_forms_are_rate_limited(traveller, monkeypatch):
    monkeypatch.setattr("etourism.site.visits.POSTS_A_MINUTE", 2)
    assert 429 in [traveller.post("/you/reset/").status_code for _ in range(5)]


def test_signing_in_keeps_one_of_what_the_guest_and_the_account_both_did(trips):
    user = make_user()
    for key in ("first", "second"):
        guest = Visitor.objects.create(key=key)
        record_arrival(guest, trips[0], "poster")
        set_wish(guest, trips[1], wished=True, address="", learn=True)
        join_account(guest, user)
    assert sorted(Click.log.values_list("kind", flat=True)) == ["arrival", "wish"]


def test_old_searches_are_forgotten(traveller, trips):
    traveller.get("/?q=zzzzzz")
    FailedSearch.objects.update(last_at=timezone.now() - LISTS_KEPT)
    traveller.get("/?q=qqqqqq")
    run_job("forget_visits")
    assert FailedSearch.objects.get().text == "qqqqqq"
