"""From the plan to the spots that players are given, and back through their reports."""

from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from billboards.guarantees.models import Outlook
from billboards.guarantees.planning import plan_guarantees
from billboards.guarantees.tasks import is_due
from billboards.inventory.models import Face
from billboards.planning.models import Schedule
from billboards.players.models import Player
from billboards.players.tokens import add_player
from billboards.rules.models import CategoryBan, FrequencyCap
from ooh_market.campaigns.progress import Progress
from ooh_market.campaigns.selling import change_campaign
from tests.billboards.checker import Checker
from tests.billboards.players.support import address_for, approved_picture
from tests.billboards.support import at, decide, forecast_peaks, sell, set_clock
from tests.console.test_today import waiting
from tests.factories import day, make_advertiser
from tests.ooh_market.campaigns.support import campaign, held, most, plan_everything, plays_of, screen, show

pytestmark = pytest.mark.django_db


def test_a_campaign_reaches_its_goal_although_a_screen_goes_dark(monkeypatch):
    screens = [screen(), screen(), screen()]
    contract, daily = campaign(screens, 100_000, last=7), []
    players = [add_player(each)[0].pk for each in screens]
    for ahead in range(1, 8):
        lit = screens if ahead < 3 else screens[:2]
        set_clock(monkeypatch, at(ahead, 9))
        Player.objects.filter(pk__in=players[: len(lit)]).update(last_seen=timezone.now())
        plan_everything()
        daily.append([plays_of(contract, each, ahead) for each in screens])
        spots = [decide(each, at(ahead, 10), at(ahead, 12)) for each in lit]
        set_clock(monkeypatch, at(ahead, 13))
        for each, its_spots in zip(lit, spots, strict=True):
            show(each, its_spots)
    progress = Progress(contract)
    assert 99_000 <= progress.total.impressions <= 101_000
    assert len(set(daily[0])) == 1, "it is spread over the screens"
    assert max(map(sum, daily)) < 400, "and over the days"
    assert [each[2] for each in daily[3:]] == [0] * 4


def test_a_screen_that_goes_dark_or_comes_back_is_planned_again_at_once(monkeypatch):
    screens = [screen(), screen()]
    contract = campaign(screens, 50_000, last=7)
    lit, failing = (Player.objects.filter(pk=add_player(each)[0].pk) for each in screens)

    def plays_planned(moment, *players):
        set_clock(monkeypatch, moment)
        for each in players:
            each.update(last_seen=moment)
        assert is_due()
        plan_everything()
        assert not is_due()
        return plays_of(contract, screens[1], 3)

    usual = plays_planned(at(1, 10), lit, failing)
    assert plays_planned(at(1, 10) + timedelta(minutes=11), lit) > 0, "it is expected back in an hour"
    assert plays_planned(at(3, 8), lit) == 0 < usual
    assert plays_planned(at(3, 8) + timedelta(minutes=1), lit, failing) > 0


def test_plays_that_are_not_reported_yet_are_not_planned_again(monkeypatch):
    contract, planned = campaign([one := screen()], 20_000, last=4), 0
    for ahead in range(1, 5):
        set_clock(monkeypatch, at(ahead, 9))
        plan_everything()
        before = plays_of(contract, one, ahead)
        set_clock(monkeypatch, at(ahead, 11, 30))
        plan_everything()
        assert plays_of(contract, one, ahead) == before, "hours that have begun stay as they were"
        planned += before
    assert 200 <= planned <= 225


@pytest.mark.parametrize("seed", range(4))
def test_whatever_is_sold_together_every_rule_and_every_slot_holds(seed, monkeypatch):
    random = np.random.default_rng(seed)
    forecast_peaks(monkeypatch, {"Beer": 10, "Cars": 12})
    one = screen(closes_at=14, slots=int(random.choice([6, 8])), spot_seconds=30, weekly_impressions=10**7)
    CategoryBan.objects.create(category="Cars", from_hour=10, until_hour=11)
    slots = [
        sell(one, int(random.integers(1, 3)), category="Beer"),
        sell(one, flexible=True, category=str(random.choice(["Cars", "Shoes"]))),
    ]
    contracts = []
    for industry in random.choice(["Beer", "Cars", ""], 3):
        buyer = make_advertiser(industry=str(industry))
        if (goal := int(most([one], buyer, last=1) * random.choice([0.6, 1]))) >= 1000:
            contracts.append((campaign([one], goal, buyer, last=1), goal))
    a_play = 10**7 / 7 / 480
    plan_everything()
    spots, checker = decide(one, at(1), at(2)), Checker(one, day(1))
    for contract, goal in contracts:
        assert (sum(each.flight_id == contract.lines.get().flight_id for each in spots) + 1) * a_play >= goal
    FrequencyCap.objects.create(campaign=contracts[0][0].campaign_key, plays_an_hour=5)
    for _ in ("at once", "and when planned again"):
        spots, checker = decide(one, at(1), at(2)), Checker(one, day(1))
        assert list(checker.broken_rules(spots)) == []
        checker.flights = {each.pk: each for each in slots}
        assert list(checker.unmet_promises(spots)) == []
        plan_everything()
    assert Schedule.objects.get().problems == []


def test_every_kind_of_player_is_given_the_campaign(client, monkeypatch):
    contract = campaign([one := screen()], 10_000, last=1, artwork=False)
    picture = approved_picture(owner=contract.advertiser.owner_key)
    (flight := contract.lines.get().flight).creatives.add(picture)
    plan_everything()
    set_clock(monkeypatch, at(1, 10, 30))
    address = address_for(one)
    [today, *_] = client.get(address + "playlist.json").json()["days"]
    assert 100 <= sum(today["items"][place].get("flight") == flight.pk for place in today["order"]) <= 112
    assert f"media/{picture.pk}.png" in client.get(address + "playlist.smil").text
    answers = [client.get(address + "vast.xml").text for _ in range(12)]
    assert 3 <= sum(f"media/{picture.pk}.png" in each for each in answers) <= 4


def test_a_hold_plays_nothing():
    contract = held([one := screen()], 50_000)
    plan_everything()
    assert (plays_of(contract, one, 1), Outlook.objects.count()) == (0, 0)


def test_the_plan_is_made_again_when_something_changes_and_each_hour(monkeypatch):
    assert not is_due()
    campaign([one := screen()], 50_000)
    assert is_due()
    plan_guarantees()
    assert not is_due()
    sell(one)
    assert is_due()
    plan_guarantees()
    set_clock(monkeypatch, timezone.now() + timedelta(minutes=61))
    assert is_due()
    set_clock(monkeypatch, at(13))
    plan_guarantees()
    assert (is_due(), Outlook.objects.count()) == (False, 0)


def test_a_campaign_at_risk_is_on_today_until_it_is_saved(owner):
    contract = campaign([one := screen()], 100_000)
    plan_guarantees()
    assert "Campaigns at risk" not in waiting(owner)
    Face.objects.filter(pk=one.pk).update(weekly_impressions=one.weekly_impressions // 2)
    plan_guarantees()
    assert waiting(owner)["Campaigns at risk"] == 1
    assert "too little audience" in Outlook.objects.get().risk
    change_campaign(contract, added=[screen()], by=None)
    plan_guarantees()
    assert "Campaigns at risk" not in waiting(owner)


def test_a_campaign_that_has_begun_without_artwork_is_at_risk(monkeypatch):
    campaign([screen()], 5000, artwork=False)
    set_clock(monkeypatch, at(1, 9))
    plan_guarantees()
    assert "no approved artwork" in Outlook.objects.get().risk
