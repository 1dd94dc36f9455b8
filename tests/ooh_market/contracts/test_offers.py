"""A step acts on the offer that was seen, and a hold cannot be stretched."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from ooh_market.contracts import holds, plans
from ooh_market.contracts.models import Contract
from tests.billboards.delivery.helpers import client_of
from tests.billboards.support import set_clock
from tests.factories import day, make_face, make_user
from tests.ooh_market.shopping import claimed_days, click_book, plan_for, press, shopper, take, told
from waypost.errors import Refusal

pytestmark = pytest.mark.django_db
ACCEPT = "Accept as a contract"


@pytest.fixture
def buyer():
    return shopper()


@pytest.fixture
def sales():
    return client_of(role="sales")


@pytest.fixture
def offer(buyer):
    click_book(buyer, make_face(rate=Decimal("2234.57")), 1, 7)
    return Contract.objects.get()


def click(buyer, offer, label):
    return press(buyer, buyer.get(offer.get_absolute_url()), label)


def status():
    return Contract.objects.get().status


@pytest.mark.parametrize(("adds", "asks_again"), [(True, False), (True, True), (False, False)])
def test_a_request_that_was_withdrawn_is_not_accepted_from_an_old_page(buyer, sales, offer, adds, asks_again):
    old_page = sales.get(f"/admin/deals/{offer.pk}/")
    click(buyer, offer, "Yes, release them")
    if adds:
        plans.add_faces(offer, [make_face(rate=700)], day(1), day(7))
    if asks_again:
        click(buyer, offer, "Request booking")
    refused = press(sales, old_page, ACCEPT)
    assert "has changed since you saw it" in refused.text
    assert status() != "booked"
    press(sales, refused, ACCEPT)
    assert status() == "booked"


def test_accepting_in_bulk_leaves_a_request_that_has_changed(buyer, sales, offer):
    shown = sales.post(
        "/admin/ooh_market/contract/", {"action": "accept_requests", "_selected_action": offer.pk}
    )
    assert "$2,234.57" in shown.text
    click(buyer, offer, "Yes, release them")
    assert "has changed" in told(press(sales, shown, "Accept these requests"))
    assert status() == "draft"


@pytest.mark.parametrize("way", ["requests again", "agrees by phone", "gets the old price back"])
def test_a_higher_price_is_accepted_only_once_the_advertiser_has_agreed(buyer, sales, offer, way):
    line = offer.lines.get().pk
    take(sales, offer, "price", line=line, price=3000)
    assert "they have not agreed" in take(sales, offer, "accept").text
    if way == "requests again":
        click(buyer, offer, "Request booking")
    elif way == "gets the old price back":
        take(sales, offer, "price", line=line, price="2234.57")
    take(sales, offer, "accept", **{"advertiser_agreed": "on"} if way == "agrees by phone" else {})
    assert status() == "booked"


@pytest.mark.parametrize("button", ["Request booking", "Hold for 7 days while I decide"])
def test_an_advertiser_takes_only_the_plan_that_it_saw_even_at_the_same_total(buyer, button):
    plan = plan_for(make_face(rate=700), 1, 7, buyer.advertiser)
    old_page = buyer.get(plan.get_absolute_url())
    plans.replace_line(plan.lines.get(), make_face(rate=700), day(1), day(7))
    assert "has changed since you saw it" in told(press(buyer, old_page, button))
    click(buyer, plan, button)
    assert status() == "hold"


@pytest.mark.parametrize("way", ["release", "decline", "discard", "run out"])
def test_a_hold_gains_one_renewals_days_however_it_is_taken_again(monkeypatch, way):
    face, began = make_face(rate=700), timezone.now()
    plan = plan_for(face, 90, 96)
    buyer = make_user(plan.advertiser)

    def take_again(days_later):
        nonlocal plan
        set_clock(monkeypatch, began + timedelta(days=days_later))
        if way == "decline":
            holds.decline(plan, by=make_user(role="sales"))
        if way != "run out":
            holds.release(plan, by=buyer)
        if way == "discard":
            plans.discard(plan)
            plan = plan_for(face, 80, 96, plan.advertiser)
        holds.hold(plan, by=buyer)

    set_clock(monkeypatch, began)
    holds.hold(plan, by=buyer)
    set_clock(monkeypatch, began + timedelta(days=3))
    holds.renew_hold(plan, by=buyer)
    take_again(11)
    assert plan.hold_expires_at == began + timedelta(days=14)
    with pytest.raises(Refusal, match="as long as we can keep them"):
        take_again(15)

    holds.request_booking(plan, by=buyer)
    assert (list(Contract.objects.requested()), claimed_days(face)) == ([plan], [])
    holds.accept(plan, by=None)
    assert claimed_days(face)
