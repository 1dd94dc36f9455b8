from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from billboards.inventory.models import Face
from billboards.occupancy.models import Reservation
from ooh_market.contracts import holds, negotiation, plans
from ooh_market.contracts.alternatives import obstacles
from ooh_market.contracts.models import Contract
from ooh_market.contracts.summaries import summarise
from tests.factories import day, make_advertiser, make_contract, make_face, make_screen, make_user
from tests.ooh_market.shopping import claimed_days, plan_for, run_out
from tests.support import run_job
from waypost.core.models import Installation, Mail
from waypost.errors import Conflict, Refusal

pytestmark = pytest.mark.django_db


def test_a_plan_totals_price_tax_impressions_and_cpm():
    Installation(tax_percent=Decimal("8.25")).save()
    plan = plan_for(make_face(rate=700, production_charge=100, weekly_impressions=50_000), 1, 14)
    plans.add_faces(plan, [make_screen(rate=70, weekly_impressions=60_000)], day(1), day(7), slots=2)
    plans.add_faces(plan, [make_face(rate=10), make_face()], day(1), day(7))
    totals = summarise(plan).totals
    assert (totals.media, totals.tax, totals.total) == (1550, Decimal("136.13"), Decimal("1786.13"))
    assert (totals.impressions, totals.unmeasured, totals.unpriced) == (120_000, 2, 1)
    assert totals.cpm == Decimal(1540) / 120


def test_a_plan_follows_the_rates_until_it_is_held():
    face = make_face(rate=700)
    plan = plan_for(face, 1, 7)
    Face.objects.update(rate=800)
    with pytest.raises(Conflict, match="price changed"):
        holds.hold(plan, by=None, price_seen=Decimal(700))
    holds.hold(plan, by=None, price_seen=Decimal(800))
    Face.objects.update(rate=900)
    Installation(tax_percent=20).save()
    holds.accept(plan, by=None)
    assert summarise(plan).totals.total == 800


def test_each_step_is_mailed_and_in_the_history():
    Installation(contact_email="sales@example.com").save()
    plan = plan_for(make_face(rate=700), 1, 7)
    buyer = make_user(plan.advertiser)
    holds.request_booking(plan, by=buyer)
    holds.accept(plan, by=make_user(role="sales"))
    assert [event.text.split(".")[0] for event in plan.events.all()] == [
        "Booking confirmed",
        "Booking requested",
    ]
    assert [mail.recipient for mail in Mail.objects.all()] == [buyer.email, "sales@example.com", buyer.email]


def test_a_hold_that_ran_out_blocks_nobody_and_is_confirmed_only_if_the_face_is_still_free():
    face = make_face(rate=700)
    lost, kept = plan_for(face, 1, 7), plan_for(face, 8, 14)
    for plan in (lost, kept):
        holds.hold(plan, by=None)
        run_out(plan)
    holds.hold(plan_for(face, 7, 7), by=None)
    with pytest.raises(Conflict, match="no longer free"):
        holds.accept(lost, by=None)
    holds.accept(kept, by=None)
    assert claimed_days(face) == list(range(7, 15))


def test_a_hold_warns_once_and_then_expires():
    face = make_face()
    holds.hold(plan := plan_for(face, 1, 7), by=None)
    run_out(plan, timedelta(hours=5))
    run_job("expire_holds")
    run_job("expire_holds")
    assert plan.events.filter(text__contains="within a day").count() == 1
    run_out(plan)
    run_job("expire_holds")
    assert (Contract.objects.get().status, claimed_days(face)) == ("expired", [])


def test_an_advertiser_renews_a_hold_once_and_staff_as_often_as_they_like():
    holds.hold(plan := plan_for(make_face(), 1, 7), by=None)
    run_out(plan, timedelta(hours=1))
    buyer = make_user(plan.advertiser)
    holds.renew_hold(plan, by=buyer)
    assert Reservation.objects.get().expires_at > timezone.now() + timedelta(days=6)
    with pytest.raises(Refusal, match="renewed already"):
        holds.renew_hold(plan, by=buyer)
    holds.renew_hold(plan, by=make_user(role="sales"))


@pytest.mark.parametrize("step", [holds.release, holds.decline])
def test_only_a_plan_is_edited_and_giving_up_a_hold_frees_its_days(step):
    face = make_face()
    holds.hold(plan := plan_for(face, 1, 7), by=None)
    with pytest.raises(Conflict, match="On hold"):
        plans.add_faces(plan, [make_face()], day(1), day(7))
    step(plan, by=None)
    assert claimed_days(face) == []


def test_a_price_on_request_is_agreed_before_it_is_booked():
    holds.request_booking(plan := plan_for(make_face(), 1, 7), by=None)
    with pytest.raises(Refusal, match="Set a price"):
        holds.accept(plan, by=None)
    negotiation.agree_price(plan.lines.get(), Decimal(500), by=None)
    assert not Contract.objects.requested().exists(), "the advertiser has not asked for it at that price"
    holds.request_booking(plan, by=None)
    holds.accept(plan, by=None)
    assert plan.is_booked


def test_a_newcomer_confirms_its_address_holds_little_and_books_nothing_until_approved():
    newcomer = make_advertiser(status="pending")
    plan = plan_for(make_face(rate=1), 1, 7, newcomer)
    with pytest.raises(Refusal, match="Confirm your email"):
        holds.hold(plan, by=None)
    make_user(newcomer)
    holds.hold(plan, by=None)
    with pytest.raises(Refusal, match="Approve"):
        holds.accept(plan, by=None)
    large = plans.add_to_current_plan(newcomer, [make_face() for _ in range(5)], day(1), day(7))
    with pytest.raises(Refusal, match="hold 5 faces"):
        holds.hold(large, by=None)


def test_the_part_of_a_plan_that_has_gone_is_named_with_the_nearest_faces_and_dates():
    def at(kilometres):
        return make_face(latitude=kilometres / 111.2, longitude=0)

    wanted, far, near, nearest_but_sold, fine = at(0), at(5), at(1), at(0.1), at(0.2)
    plan = plan_for(wanted, 10, 16)
    plans.add_faces(plan, [fine], day(10), day(16))
    make_contract(wanted, day(1), day(11), make_advertiser(name="Rival"))
    make_contract(nearest_but_sold, day(1), None)
    with pytest.raises(Conflict, match=f"^{wanted.code} is no longer free") as refusal:
        holds.hold(plan, by=None)
    assert "Rival" not in str(refusal.value)
    assert claimed_days(fine) == []
    plan.refresh_from_db()
    [obstacle] = obstacles(plan, plans.current_lines(plan)).values()
    assert obstacle.dates == (day(12), day(18))
    assert [(face, round(distance)) for face, distance in obstacle.faces] == [(near, 1), (far, 5)]
