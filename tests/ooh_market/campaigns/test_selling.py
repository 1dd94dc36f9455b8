"""Offers, and that slots, holds and guarantees never sell the same time twice."""

import threading
from decimal import Decimal
from functools import partial

import pytest
from django.db import connection

from billboards.crews.models import Outage
from billboards.guarantees.allocation import Shortfall
from billboards.guarantees.models import GuaranteePlan, GuaranteePolicy
from billboards.guarantees.selling import Oversold
from billboards.occupancy.booking import block_for_maintenance
from billboards.rules.models import CategoryBan, FrequencyCap, SeparationWaiver
from ooh_market.campaigns.offers import make_offer
from ooh_market.campaigns.selling import change_campaign
from ooh_market.contracts import changes, holds, negotiation, renewals
from ooh_market.contracts.models import Contract
from ooh_market.contracts.summaries import summarise
from ooh_market.pricing.models import CpmRate, Discount, Season
from tests.factories import day, make_advertiser, make_contract, make_face
from tests.files.support import load
from tests.ooh_market.campaigns.support import brief, campaign, held, most, screen
from tests.ooh_market.shopping import booked, plan_for, run_out
from tests.support import race
from waypost.errors import Refusal

pytestmark = pytest.mark.django_db
A_SLOT = 54_000  # for ten days, less the margin


@pytest.fixture(autouse=True)
def _margin(db):
    GuaranteePolicy(margin_percent=10).save()


@pytest.mark.parametrize(("agreed", "cpm"), [(None, 12), (Decimal(8), 8)])
def test_a_released_campaign_follows_the_rates_unless_its_cpm_was_agreed(agreed, cpm):
    CpmRate.objects.create(cpm=8)
    contract = held([screen(), screen()], 10_000, cpm=agreed)
    CpmRate.objects.update(cpm=12)
    assert summarise(contract).totals.media == 80
    holds.release(contract, by=None)
    assert summarise(contract).totals.media == 10 * cpm
    holds.hold(contract, by=None)
    assert list(contract.lines.values_list("cpm", "price", "impressions")) == [(cpm, 5 * cpm, 5000)] * 2


def test_an_offer_is_a_third_of_the_loop_less_the_margin_and_whatever_is_taken():
    one = screen()
    assert most([one]) == 2 * A_SLOT
    assert most([one], from_hour=11) == A_SLOT
    make_contract(one, day(1), day(10), slots=4)
    hold = held([one], 30_000)
    assert most([one]) == 2 * A_SLOT - 30_000
    run_out(hold)
    assert most([one]) == 2 * A_SLOT
    block_for_maintenance(other := screen(), day(1), day(5), "repairs")
    assert most([other]) == A_SLOT
    Outage.objects.create(face=one, what="Boarded up", last=day(5), percent=100)
    assert most([one]) == A_SLOT


def test_an_offer_keeps_bans_caps_and_separation():
    one, beer = screen(), make_advertiser(industry="Beer")
    ban = CategoryBan.objects.create(category="beer", from_hour=10, until_hour=11)
    assert (most([one], beer), most([one])) == (A_SLOT, 2 * A_SLOT)
    ban.delete()
    cap = FrequencyCap.objects.create(plays_an_hour=15)
    assert most([one]) == A_SLOT / 2
    cap.delete()
    make_contract(one, day(1), day(10), make_advertiser(industry="BEER"), slots=3)
    assert most([one], beer) == A_SLOT  # two competitors can have four of six slots
    SeparationWaiver.objects.create(category="Beer")
    assert most([one], beer) == 2 * A_SLOT


def test_an_offer_says_how_surely_and_what_else_would_fit():
    one, buyer = screen(), make_advertiser()
    assert make_offer(buyer, brief([one], 60_000)).bearable_fall == 0.5
    offer = make_offer(buyer, brief([one], 70_000, from_hour=11))
    assert (offer.fits, offer.bearable_fall) == (False, None)
    assert [(how, each.goal, each.brief.last, each.price) for how, each in offer.nearest] == [
        ("Fewer impressions", A_SLOT, day(10), 432),
        ("A later last day", 70_000, day(13), 560),
        ("All hours of every day", 70_000, day(10), 560),
    ]
    for _, each in offer.nearest:
        holds.release(
            held([one], each.goal, last=(each.brief.last - day(0)).days, from_hour=each.brief.from_hour),
            by=None,
        )


def test_the_price_blends_the_rates_by_audience_with_seasons_and_discounts():
    screens = [
        screen(area="Docks", venue_type=30101),
        screen(weekly_impressions=3 * 252_000),
        screen(weekly_impressions=None),
    ]
    CpmRate.objects.create(cpm=4)
    CpmRate.objects.create(cpm=99, venue_type=3)
    CpmRate.objects.create(cpm=12, area="docks", venue_type=301)
    Season.objects.create(name="Fair", first_day=day(1), last_day=day(5), percent=100)
    Discount.objects.create(name="Ten days", percent=10, minimum_days=10)
    offer = make_offer(make_advertiser(), brief(screens, None, budget=Decimal(810), cpm=None))
    assert (offer.cpm, offer.goal, offer.price, offer.left_out) == (Decimal("8.10"), 100_000, 810, 1)


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"cpm": None}, "no CPM rate"),
        ({"first": -1}, "has passed"),
        ({"last": 0}, "before the first"),
        ({"last": 300}, "half a year"),
        ({"budget": Decimal(5)}, "either"),
        ({"from_hour": 12, "until_hour": 9}, "must end after"),
    ],
)
def test_a_brief_that_makes_no_sense_is_told_why(terms, cause):
    with pytest.raises(Refusal, match=cause):
        make_offer(make_advertiser(), brief([screen()], 5000, **terms))


def test_a_slot_sale_moves_a_guarantee_if_it_can_and_is_refused_if_not():
    one, other, spare = screen(), screen(), screen()
    campaign([one, other], A_SLOT + 1000)
    booked(one, 1, 10, slots=6)
    booked(other, 1, 10, slots=4)
    plan = plan_for(other, 1, 10)
    [(_, obstacle)] = summarise(plan).rows
    assert (obstacle.dates, obstacle.faces[0][0]) == ((day(11), day(20)), spare)
    with pytest.raises(Oversold, match="promised to impression campaigns"):
        holds.hold(plan, by=None)
    booked(other, 1, 9)  # one day of a second slot is enough
    later = booked(other, 11, 20)
    changes.extend(later, day(30), by=None)


def test_neither_a_competitor_an_extension_nor_an_import_can_break_a_guarantee():
    one = screen()
    earlier = booked(one, 1, 4, slots=5)
    campaign([one], 2 * A_SLOT, make_advertiser(industry="Beer"), first=5, last=14)
    with pytest.raises(Oversold):
        booked(one, 5, 14, make_advertiser(industry="Beer"), slots=3)
    with pytest.raises(Oversold):
        changes.extend(earlier, day(6), by=None)
    with pytest.raises(Refusal, match="promised to impression campaigns"):
        load(
            "contracts",
            f"reference,advertiser,face,start,end,slots\nR1,Acme,{one.code},{day(5)},{day(9)},5\n",
        )
    assert Contract.objects.filter(status="booked").count() == 2


def test_a_hold_that_ran_out_is_accepted_only_if_the_impressions_are_still_there():
    run_out(late := held([one := screen()], 2 * A_SLOT))
    booked(one, 1, 10, slots=5)
    with pytest.raises(Oversold, match="54,000 impressions would be missing"):
        holds.accept(late, by=None)


def test_a_campaign_changes_as_a_whole_and_only_within_what_can_be_delivered():
    one, other = screen(), screen()
    contract = campaign([one], 2 * A_SLOT)
    for refused in (
        partial(change_campaign, contract, goal=2 * A_SLOT + 1000),
        partial(changes.end_early, contract, day(9)),
        partial(change_campaign, contract, added=[make_face()]),
        partial(negotiation.agree_price, contract.lines.get(), Decimal(1)),
        partial(renewals.renew, contract),
    ):
        with pytest.raises(Refusal):
            refused(by=None)
    change_campaign(contract, goal=200_001, last=day(12), added=[other], by=None)
    totals = summarise(contract).totals
    assert (totals.impressions, totals.media, totals.last) == (200_001, Decimal("1600.01"), day(12))
    assert contract.lines.get(face=other).flight.creatives.count() == 1
    changes.cancel(contract, by=None)
    assert most([one, other]) == 4 * A_SLOT


def test_a_campaign_that_is_a_plan_again_keeps_its_terms():
    holds.release(contract := held([screen(), screen()], 50_000), by=None)
    holds.accept(contract, by=None)
    totals = summarise(contract).totals
    assert (totals.impressions, totals.media) == (50_000, 400)


def winners(actions):
    outcomes = race(actions)
    assert [each for each in outcomes if isinstance(each, Exception) and not isinstance(each, Refusal)] == []
    return sum(not isinstance(each, Refusal) for each in outcomes)


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_racing_slots_and_guarantees_get_exactly_what_there_is():
    one = screen()
    make_contract(one, day(1), day(10), slots=3)
    ways = [partial(held, [one], A_SLOT), partial(make_contract, one, day(1), day(10), slots=1)] * 4
    assert winners([partial(way, advertiser=make_advertiser()) for way in ways]) == 3
    assert most([one]) == 0


def sales_on_eight_screens():
    """A guarantee needs two slots, anywhere among eight screens that have one left each."""
    screens = [screen() for _ in range(8)]
    for each in screens:
        make_contract(each, day(1), day(10), slots=5)
    campaign(screens, 2 * A_SLOT)
    return [partial(make_contract, each, day(1), day(10), make_advertiser(), slots=1) for each in screens]


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_racing_sales_on_different_screens_leave_a_guarantee_its_room():
    assert winners(sales_on_eight_screens()) == 6


@pytest.mark.race
@pytest.mark.django_db(transaction=True)
def test_control_without_the_guarantees_lock_they_take_it(monkeypatch):
    if connection.vendor != "postgresql":
        pytest.skip("SQLite has one writer at a time")
    sales, together = sales_on_eight_screens(), threading.Barrier(8, timeout=30)
    exceeds = Shortfall.exceeds
    monkeypatch.setattr(GuaranteePlan, "lock", lambda: None)
    monkeypatch.setattr(Shortfall, "exceeds", lambda *both: (together.wait(), exceeds(*both))[1])
    assert winners(sales) == 8
