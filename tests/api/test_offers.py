import pytest

from billboards.inventory.models import Face
from ooh_market.contracts import holds, negotiation, plans
from tests.factories import day, make_face
from tests.ooh_market.shopping import plan_for

pytestmark = pytest.mark.django_db


def test_a_plan_is_held_only_at_the_version_that_was_read(api):
    address = f"/api/v1/plans/{plan_for(make_face(rate=700), 1, 7).pk}/"
    old = api.get(address).json()
    Face.objects.update(rate=800)
    assert api.post(f"{address}hold/", {"version": old["version"]}).status_code == 409
    new = api.get(address).json()
    held = api.post(f"{address}hold/", {"version": new["version"]}).json()
    assert (new["lines"][0]["price"], held["status"], held["version"]) == ("800.00", "hold", new["version"])


def test_a_request_that_was_withdrawn_is_accepted_only_by_naming_its_new_version(api):
    holds.request_booking(offer := plan_for(make_face(rate=700), 1, 7), by=None)
    address = f"/api/v1/holds/{offer.pk}/"
    old = api.get(address).json()["version"]
    holds.release(offer, by=None)
    plans.add_faces(offer, [make_face(rate=700)], day(1), day(7))
    assert [api.post(f"{address}accept/", body).status_code for body in ({}, {"version": old})] == [409, 409]
    new = api.get(address).json()["version"]
    assert api.post(f"{address}accept/", {"version": new}).json()["status"] == "booked"


def test_a_raised_price_needs_the_advertisers_word(api):
    holds.request_booking(offer := plan_for(make_face(rate=700), 1, 7), by=None)
    negotiation.agree_price(offer.lines.get(), offer.lines.get().price + 1, by=None)
    address = f"/api/v1/holds/{offer.pk}/accept/"
    assert api.post(address).status_code == 409
    assert api.post(address, {"advertiser_agreed": True}).json()["status"] == "booked"
