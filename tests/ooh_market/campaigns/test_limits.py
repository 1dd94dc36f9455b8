"""A campaign keeps to leases' bans, credit limits and a newcomer's allowance, and keeps its goal."""

from decimal import Decimal

import pytest

from ooh_market.campaigns.offers import make_offer
from ooh_market.campaigns.selling import change_campaign
from ooh_market.contracts import changes, face_changes, holds, negotiation, plans
from ooh_market.contracts.summaries import summarise
from tests.factories import day, make_advertiser, make_user
from tests.ooh_market.campaigns.support import A_DAY, brief, campaign, held, screen
from tests.ooh_market.sites.leasing import make_lease
from waypost.errors import Refusal

pytestmark = pytest.mark.django_db


def test_a_screen_whose_lease_bans_the_buyer_is_neither_offered_nor_added():
    brewer, free, banned = make_advertiser(industry="Alcohol"), screen(), screen()
    make_lease([banned], day(-5), banned_categories=["alcohol"])
    make_lease([free], day(11), banned_categories=["alcohol"])
    with pytest.raises(Refusal, match="not allowed"):
        make_offer(brewer, brief([banned], 1000))
    assert [how for how, _ in make_offer(brewer, brief([], 4 * A_DAY)).nearest] == ["Fewer impressions"]
    contract = campaign([], 10_000, brewer)
    assert contract.lines.get().face == free
    for change in ({"added": [banned]}, {"last": day(11)}):
        with pytest.raises(Refusal, match="not allowed"):
            change_campaign(contract, by=None, **change)


def test_a_newcomer_is_offered_what_it_can_hold():
    newcomer = make_advertiser(status="pending")
    make_user(newcomer).emailaddress_set.update_or_create(defaults={"verified": True, "email": "a@b.example"})
    screens = [screen(weekly_impressions=A_DAY * (1 + each)) for each in range(7)]
    offer = make_offer(newcomer, brief([], 10_000))
    assert (offer.awaiting_approval, offer.left_out) == (2, 0)
    assert {line.face for line in held([], 10_000, newcomer).lines.all()} == set(screens[2:])


def test_a_higher_goal_keeps_to_the_credit_limit():
    contract = campaign([screen()], 10_000, make_advertiser(credit_limit=100))
    with pytest.raises(Refusal, match=r"credit limit by \$140"):
        change_campaign(contract, goal=30_000, by=None)
    change_campaign(contract, last=day(12), by=None)


def test_the_goal_stays_when_a_screen_is_dropped_before_it_has_run():
    contract = campaign([screen(), screen()], 10_000)
    face_changes.drop(contract, contract.lines.first(), by=None)
    assert (contract.lines.get().impressions, summarise(contract).totals.total) == (10_000, 80)
    tight = campaign([screen(), screen()], 5 * A_DAY)
    with pytest.raises(Refusal):
        face_changes.drop(tight, tight.lines.first(), by=None)
    changes.cancel(tight, by=None)
    assert summarise(tight).totals.label == "$0.00"


def test_a_released_campaign_takes_no_faces_by_time_and_promises_no_instalments():
    plan, other = held([screen()], 10_000), screen()
    assert plan.terms_in_words[0] == "It is invoiced for what has been delivered."
    with pytest.raises(Refusal, match="agreed CPM"):
        negotiation.agree_discount(plan, Decimal(10), by=None)
    holds.release(plan, by=None)
    plans.make_current(plan)
    assert plans.add_to_current_plan(plan.advertiser, [other], day(10), day(37)) != plan
    with pytest.raises(Refusal, match="Start another plan"):
        plans.add_faces(plan, [other], day(10), day(37))


def test_a_campaigns_page_offers_no_step_that_is_only_for_faces_sold_by_time(owner_client):
    page = owner_client.get(f"/admin/deals/{campaign([screen()], 10_000).pk}/").text
    assert [step for step in ("extend", "renew", "price") if f'value="{step}"' in page] == ["extend"]
