"""VAST players that keep their own time, judged by what their screens really showed."""

from collections import Counter, deque
from dataclasses import dataclass
from datetime import timedelta
from random import Random
from xml.etree import ElementTree

import pytest

from billboards.delivery.models import DailyDelivery, Play
from billboards.playout.decisions import Spot
from billboards.rules.models import CategoryBan, FrequencyCap
from tests.billboards.checker import Checker
from tests.billboards.players.support import address_for
from tests.billboards.support import at, decide, make_creative, sell, set_clock
from tests.factories import day, make_screen

pytestmark = pytest.mark.django_db


@dataclass
class Habits:
    shows_for: float = 10
    rests_for: float = 0
    fetches: int = 1
    """At a time, when it has none left."""
    keeps_ahead: int = 0
    fails: float = 0


PLAYERS = {
    "punctual": Habits(),
    "slow": Habits(rests_for=2),
    "slow and far ahead": Habits(rests_for=2, keeps_ahead=12),
    "fast": Habits(shows_for=8),
    "bursty": Habits(fetches=15),
    "failing": Habits(fails=0.2),
    "once a minute": Habits(rests_for=50),
}


def run_player(client, monkeypatch, face, habits, start, showings, seed=0, never_plays=None):
    """What the screen showed, as spots. The player's own filler has no flight."""
    address, random, queue, shown, now = address_for(face), Random(seed), deque(), [], start
    while len(shown) < showings:
        set_clock(monkeypatch, now)
        while len(queue) <= habits.keeps_ahead:
            for _ in range(habits.fetches):
                queue.append(ElementTree.fromstring(client.get(address + "vast.xml").content).find("Ad"))
        ad, seconds = queue.popleft(), habits.shows_for
        key = "" if ad is None else ad.find(".//Creative").get("id")
        flight = int(key.partition("-flight-")[2] or 0) or None
        fails = key and (random.random() < habits.fails or (never_plays and flight == never_plays.pk))
        if fails and random.random() < 0.5:
            client.get(ad.findtext(".//Error"))
            continue
        if key:
            client.get(ad.findtext(".//Impression"))
        if fails:
            seconds = 3
            set_clock(monkeypatch, now + timedelta(seconds=seconds))
            client.get(ad.findtext(".//Error"))
        shown.append(Spot(now, now + timedelta(seconds=seconds), None, flight, None))
        now += timedelta(seconds=seconds + habits.rests_for)
    return shown


def in_full(spots):
    return [spot for spot in spots if spot.end - spot.start >= timedelta(seconds=10)]


def assert_billed(spots, *, on_screen):
    billed = set(Play.objects.exclude(flight=None).values_list("flight", "start"))
    played = {(spot.flight_id, spot.start) for spot in in_full(spots) if spot.flight_id}
    assert played <= billed <= played | {(spot.flight_id, spot.start) for spot in on_screen}
    assert sum(DailyDelivery.objects.values_list("plays", flat=True)) == Play.objects.count()


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 6))])
@pytest.mark.parametrize("player", PLAYERS)
def test_each_advertiser_gets_its_share_within_the_rules_and_only_full_plays_count(
    client, monkeypatch, player, seed
):
    random, habits = Random(f"{player} {seed}"), PLAYERS[player]
    face = make_screen(slots=random.choice([6, 8]))
    make_creative(is_house=True)
    flights, free = [sell(face, category="Cars"), sell(face, category="Cars")], face.slots - 2
    while free > seed % 2:
        flights.append(sell(face, random.randint(1, min(free, 2)), flexible=random.random() < 0.3))
        free -= flights[-1].reservation.slots
    spots = run_player(
        client, monkeypatch, face, habits, at(1, 9, 0, random.randrange(60)), 10 * face.slots, seed
    )

    judged = spots if habits.shows_for < 10 else in_full(spots)
    plays = Counter(spot.flight_id for spot in judged)
    for flight in flights:
        assert plays[flight.pk] == pytest.approx(len(judged) * flight.reservation.slots / face.slots, abs=1)
    assert [each for each in Checker(face, day(1)).broken_rules(spots) if "cut short" not in each] == []
    assert_billed(spots, on_screen=spots[-1:])


@pytest.mark.parametrize("player", PLAYERS)
def test_bans_windows_and_caps_hold_when_the_ad_is_shown(client, monkeypatch, player):
    face, habits = make_screen(slots=4), PLAYERS[player]
    banned, capped = sell(face, category="Beer"), sell(face)
    timed = sell(face, windows=[{"start": "09:00", "end": "10:01", "weekdays": list(range(7))}])
    CategoryBan.objects.create(category="Beer", from_hour=10, until_hour=11)
    FrequencyCap.objects.create(campaign=capped.campaign, plays_an_hour=60)
    spots = run_player(client, monkeypatch, face, habits, at(1, 9, 55, 3), 50)
    assert {banned.pk, capped.pk, timed.pk} <= {spot.flight_id for spot in spots}
    assert [each for each in Checker(face, day(1)).broken_rules(spots) if "cut short" not in each] == []


def test_an_ad_that_fails_part_way_is_not_retried_past_its_cap(client, monkeypatch):
    face = make_screen(slots=1)
    flight = sell(face)
    FrequencyCap.objects.create(campaign=flight.campaign, plays_an_hour=2)
    first = next(each for each in decide(face, at(1, 9), at(1, 10)) if each.flight_id)
    spots = run_player(client, monkeypatch, face, Habits(), first.start, 20, never_plays=flight)
    assert sum(spot.flight_id == flight.pk for spot in spots) == 2


@pytest.mark.parametrize("player", ["slow", "once a minute"])
def test_six_equal_advertisers_get_equal_plays(client, monkeypatch, player):
    face = make_screen()
    flights = [sell(face) for _ in range(6)]
    spots = run_player(client, monkeypatch, face, PLAYERS[player], at(1, 9), 60)
    assert Counter(spot.flight_id for spot in spots) == {flight.pk: 10 for flight in flights}


def test_a_file_that_never_plays_does_not_keep_the_others_off(client, monkeypatch):
    face = make_screen(slots=3)
    broken, *others = (sell(face) for _ in range(3))
    spots = run_player(client, monkeypatch, face, Habits(), at(1, 9), 40, never_plays=broken)
    assert sum(spot.flight_id == broken.pk for spot in spots) < 20
    assert_billed(spots, on_screen=[])
    assert set(Play.objects.values_list("flight", flat=True)) == {each.pk for each in others}
