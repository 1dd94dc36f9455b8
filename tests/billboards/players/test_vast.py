from collections import Counter
from datetime import timedelta
from itertools import pairwise
from xml.etree import ElementTree

import pytest
import vastlint

from billboards.delivery.models import DailyDelivery, Play, SetAsidePlay
from billboards.playout.urgent import start_message
from billboards.rules.models import CategoryBan
from tests.billboards.players.support import address_for
from tests.billboards.support import HOUR, at, make_creative, sell, set_clock
from tests.factories import day, make_screen

pytestmark = pytest.mark.django_db
SECOND = timedelta(seconds=1)


@pytest.fixture
def clock(monkeypatch):
    return lambda moment: set_clock(monkeypatch, moment)


@pytest.fixture
def ask(client):
    return lambda address: ElementTree.fromstring(client.get(address + "vast.xml").content)


def flight_of(answer):
    creative = answer.find(".//Creative")
    return None if creative is None else int(creative.get("id").rpartition("-")[2])


@pytest.mark.parametrize("version", ["2.0", "3.0"])
def test_stills_videos_messages_and_empty_answers_pass_vastlint(client, version):
    still, video, urgent, empty = faces = [make_screen(slots=1) for _ in range(4)]
    sell(still, artwork=False).creatives.add(make_creative(name="Fish & <Chips>\x0b]]>"))
    sell(video, artwork=False).creatives.add(make_creative(content_type="video/mp4", seconds=10))
    start_message("Fog", [urgent], HOUR)
    for face in faces:
        document = client.get(address_for(face) + "vast.xml", {"version": version, "lat": "[LAT]"}).text
        assert ("<Ad " in document) == (face is not empty)
        assert vastlint.validate(document).valid, vastlint.validate(document).issues


def test_answers_follow_the_schedule_and_stop_when_far_ahead(ask, clock):
    face = make_screen()
    one, other, address = sell(face, 4), sell(face, 2), address_for(face)
    clock(at(1, 9))
    assert Counter(flight_of(ask(address)) for _ in range(90)) == {one.pk: 57, other.pk: 28, None: 5}


def test_an_impression_counts_once_unless_released_late_or_anothers(client, ask, clock):
    face = make_screen()
    flight, address = sell(face, 6), address_for(face)
    clock(at(1, 9))
    played, failed, late = (ask(address) for _ in range(3))
    assert [client.get(played.findtext(".//Impression")).status_code for _ in range(2)] == [200, 200]
    assert client.get(failed.findtext(".//Error")).status_code == 200
    assert client.get(failed.findtext(".//Impression")).status_code == 400
    assert client.get(late.findtext(".//Impression").replace(address, address_for(face))).status_code == 400
    clock(at(1, 9, 15, 21))
    assert client.get(late.findtext(".//Impression")).status_code == 400
    assert list(Play.objects.values_list("flight", "start")) == [(flight.pk, at(1, 9))]
    assert "lease" in SetAsidePlay.objects.get().reason


def test_an_error_after_the_impression_takes_the_play_back(client, ask, clock):
    face = make_screen()
    sell(face, 6)
    clock(at(1, 9))
    answer = ask(address_for(face))
    client.get(answer.findtext(".//Impression"))
    assert Play.objects.count() == 1
    for beacon in ("Error", "Impression", "Error"):
        client.get(answer.findtext(f".//{beacon}"))
    assert (Play.objects.count(), DailyDelivery.objects.count()) == (0, 0)
    assert "error" in SetAsidePlay.objects.get().reason


@pytest.mark.parametrize("order", [list, reversed])
def test_plays_need_time_to_pass(client, ask, clock, order):
    face = make_screen()
    sell(face, 6)
    address = address_for(face)
    clock(at(1, 9))
    for answer in order([ask(address) for _ in range(85)]):
        client.get(answer.findtext(".//Impression"))
    assert list(Play.objects.values_list("start", flat=True)) == [at(1, 9)]


def test_impressions_that_come_late_in_a_bunch_all_count(client, ask, clock):
    face = make_screen()
    sell(face, 6)
    address = address_for(face)
    clock(at(1, 9))
    answers = [ask(address) for _ in range(12)]
    clock(at(1, 9, 2))
    assert {client.get(answer.findtext(".//Impression")).status_code for answer in answers} == {200}
    assert Play.objects.filter(start__range=(at(1, 9), at(1, 9, 2))).count() == 12


def test_a_lease_runs_from_when_its_ad_is_due(client, ask, clock):
    face = make_screen()
    sell(face, 6)
    address = address_for(face)
    clock(at(1, 9))
    *_, last = (ask(address) for _ in range(85))
    clock(at(1, 9, 28, 59))
    assert client.get(last.findtext(".//Impression")).status_code == 200
    assert Play.objects.get().start == at(1, 9, 28, 59)


def test_two_players_of_one_screen_bill_its_time_once(client, ask, clock):
    face = make_screen()
    sell(face, 6)
    addresses = address_for(face), address_for(face)
    for spot in range(6):
        for late, address in enumerate(addresses):
            clock(at(1, 9) + (10 * spot + late) * SECOND)
            client.get(ask(address).findtext(".//Impression"))
    assert Play.objects.count() == 6


def test_fetching_ahead_never_brings_an_ad_forward_into_a_ban_or_before_its_flight(ask, clock):
    banned, early = make_screen(), make_screen()
    sell(banned, 6, category="Beer")
    sell(early, 6, start=day(2))
    CategoryBan.objects.create(category="Beer", from_hour=23, until_hour=0)
    clock(at(1, 23, 59, 40))
    for address in map(address_for, (banned, early)):
        assert {flight_of(ask(address)) for _ in range(6)} == {None}


def test_a_slow_player_does_not_skip_from_one_competitor_to_another(ask, clock):
    face = make_screen(slots=4)
    first, second = (sell(face, category="Cars") for _ in range(2))
    address, answers = address_for(face), []
    for seconds in range(0, 240, 20):  # the clock alone would give only the two of them, in turn
        clock(at(1, 9) + seconds * SECOND)
        answers.append(flight_of(ask(address)))
    assert Counter(answers) == {first.pk: 3, second.pk: 3, None: 6}
    assert {first.pk, second.pk} not in map(set, pairwise(answers))
