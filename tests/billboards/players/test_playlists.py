"""The browser player's side of the server, and SMIL."""

import gzip
import json
from datetime import datetime, timedelta
from io import BytesIO
from xml.etree import ElementTree

import pytest
from django.utils import timezone
from django.utils.http import parse_http_date
from PIL import Image

from billboards.creatives.library import set_status
from billboards.delivery.models import DailyDelivery, Play, SetAsidePlay
from billboards.inventory.models import Change, Face
from billboards.players.models import Player
from billboards.players.tokens import revoke
from billboards.playout.urgent import start_message
from ooh_market.contracts.flights import save_with_flights
from ooh_market.contracts.models import ContractLine
from tests.billboards.players.support import address_for, sell_with_picture
from tests.billboards.support import HOUR, at, decide, plan, sell, set_clock
from tests.factories import day, make_screen

pytestmark = pytest.mark.django_db


def flights_in(response):
    return {item.get("flight") for each in response.json()["days"] for item in each["items"]} - {None}


def cancel(flight):
    line = ContractLine.objects.get(flight=flight)
    line.contract.status = "cancelled"
    save_with_flights([line])


@pytest.mark.parametrize("stop", [cancel, lambda flight: set_status(flight.creatives.get(), "withdrawn")])
def test_the_next_poll_lacks_what_may_no_longer_play(client, stop):
    face = make_screen()
    stopped, other = sell(face, flexible=True), sell(face)
    plan(face)
    address = address_for(face) + "playlist.json"
    before = client.get(address)
    assert flights_in(before) == {stopped.pk, other.pk}
    stop(stopped)
    after = client.get(address, headers={"If-None-Match": before["ETag"]})
    assert (after.status_code, flights_in(after)) == (200, {other.pk})
    assert after["ETag"] != before["ETag"]


def test_an_unchanged_poll_is_one_query_and_no_body(client, django_assert_max_num_queries):
    face = make_screen()
    sell(face)
    address = address_for(face) + "playlist.json"
    first = client.get(address, headers={"Accept-Encoding": "gzip"})
    assert len(json.loads(gzip.decompress(first.content))["days"]) == 4
    with django_assert_max_num_queries(1):
        assert client.get(address, headers={"If-None-Match": first["ETag"]}).status_code == 304


def test_a_stored_playlist_ends_each_ad_with_its_flight(client):
    face = make_screen()
    flight = sell(face, end=day(1))
    days = client.get(address_for(face) + "playlist.json").json()["days"]
    plays = [sum(each["items"][place].get("flight") == flight.pk for place in each["order"]) for each in days]
    assert plays == [1440, 1440, 0, 0]


def test_a_token_opens_one_screen_until_it_is_revoked(client):
    face = make_screen()
    ours, theirs = (sell_with_picture(each).creatives.get() for each in (face, make_screen()))
    address = address_for(face)
    assert client.get(f"{address}media/{ours.pk}.png")["Content-Type"] == "image/png"
    assert client.get(f"{address}media/{theirs.pk}.png").status_code == 404
    assert client.get("/player/0123/playlist.json").status_code == 404
    revoke(Player.objects.get())
    assert {client.get(address + each).status_code for each in ("", "playlist.json", "vast.xml")} == {410}


def test_a_revoked_player_hands_in_what_it_had_played_and_no_more(client, monkeypatch):
    face = make_screen()
    flight, address = sell(face), address_for(face)
    set_clock(monkeypatch, at(1, 9))
    client.get(address + "playlist.json")
    set_clock(monkeypatch, at(1, 12))
    revoke(Player.objects.get())
    set_clock(monkeypatch, at(2))
    play = {"creative": flight.creatives.get().pk, "flight": flight.pk, "seconds": 10}
    log = {"plays": [play | {"start": start.timestamp()} for start in (at(1, 11), at(1, 13), at(-1, 9))]}
    receipt = client.post(address + "plays", log, "application/json").json()
    assert (Play.objects.get().start, list(receipt["set_aside"])) == (at(1, 11), ["1", "2"])
    set_clock(monkeypatch, at(32))
    assert client.post(address + "plays", log, "application/json").status_code == 410


def test_a_screen_can_be_removed_once_its_player_is_revoked(client, owner_client):
    face = make_screen()
    plan(face)
    client.get(address_for(face) + "playlist.json")
    removal = f"/admin/billboards/face/{face.pk}/delete/"
    owner_client.post(removal, {"post": "yes"})
    revoke(Player.objects.get())
    assert owner_client.post(removal, {"post": "yes"}).status_code == 302
    assert not Face.objects.exists()


def test_a_late_log_counts_once_in_its_own_hours_and_bad_records_block_nothing(client):
    face = make_screen()
    flight, address = sell(face), address_for(face) + "plays"
    play = {"creative": flight.creatives.get().pk, "flight": flight.pk, "seconds": 10}
    plays = [play | {"start": at(-1, 10).timestamp() + 60 * minute} for minute in range(120)]
    plays += [plays[0] | {"creative": 10**30}, plays[0] | {"start": 1e300}, "nonsense"]
    first, again = (client.post(address, {"plays": plays}, "application/json").json() for _ in range(2))
    assert (first["stored"], list(first["set_aside"])) == (120, ["120", "121", "122"])
    assert (again["stored"], again["repeated"]) == (0, 120)
    assert DailyDelivery.objects.get().hourly_plays[10:12] == [60, 60]
    for body in ("{", "[]", "[" * 100_000, json.dumps({"plays": [0] * 5001})):
        assert client.post(address, body, "application/json").status_code == 400


def test_smil_plays_what_the_decision_function_says(client):
    face = make_screen(timezone="Europe/Vienna", opens_at=6)
    sell(face, 2)
    sell(face, windows=[{"start": "17:16", "end": "18:00", "weekdays": list(range(7))}])
    address = address_for(face) + "playlist.smil"
    response, head = client.get(address), client.head(address)
    assert (head["ETag"], head["Content-Length"]) == (response["ETag"], str(len(response.content)))

    played = {}
    for loop in ElementTree.fromstring(response.content).find("body/excl/priorityClass"):
        begin, end = (
            datetime.fromisoformat(loop.get(each)[10:-1]).replace(tzinfo=face.zone)
            for each in ("begin", "end")
        )
        keys = [item.find("param").get("value") for item in loop]
        for spot in range((end - begin).seconds // 10):
            played[(begin + timedelta(seconds=10 * spot)).timestamp()] = keys[spot % len(keys)]
    for spot in decide(face, at(1, 3), at(1, 20)):
        key = f"creative-{spot.creative.id}-flight-{spot.flight_id}" if spot.creative else "blank"
        assert played[spot.start.timestamp()] == key


def test_a_smil_player_can_tell_from_head_that_its_copies_are_current(client):
    face = make_screen(slots=2)
    sell_with_picture(face)
    start_message("Fog", [face], HOUR)
    playlist = address_for(face) + "playlist.smil"
    files = {each.get("src") for each in ElementTree.fromstring(client.get(playlist).content).iter("img")}
    assert len(files) == 3
    for address in (playlist, *files):
        head, whole = (ask(address, headers={"Accept-Encoding": "gzip"}) for ask in (client.head, client.get))
        assert "Content-Encoding" not in head
        assert "Content-Encoding" not in whole
        assert int(head["Content-Length"]) == len(whole.getvalue())
        assert head["Last-Modified"] == whole["Last-Modified"]
        assert parse_http_date(head["Last-Modified"]) <= timezone.now().timestamp()
        assert client.get(address, headers={"If-Modified-Since": head["Last-Modified"]}).status_code == 304


def test_a_smil_playlists_date_moves_only_when_its_content_does(client, monkeypatch):
    face = make_screen()
    flight, address = sell(face), address_for(face) + "playlist.smil"

    def modified_at(moment):
        set_clock(monkeypatch, moment)
        return parse_http_date(client.head(address)["Last-Modified"])

    assert modified_at(at(1, 9)) == at(1, 9).timestamp()
    set_clock(monkeypatch, at(1, 10))
    Face.objects.touch(Change.PLAYOUT)
    plan(face)
    assert modified_at(at(1, 11)) == at(1, 9).timestamp()
    cancel(flight)
    assert modified_at(at(1, 12)) == modified_at(at(1, 13)) == at(1, 12).timestamp()


@pytest.mark.parametrize("namespace", ["adfotain.org/adapi-1.0", "garlic-player.com/gapi-1.0"])
def test_a_smil_log_counts_once_under_any_file_name(client, namespace):
    face = make_screen()
    flight, address = sell(face), address_for(face)
    key = f"creative-{flight.creatives.get().pk}-flight-{flight.pk}"
    records = [
        (key, "10:00:00", "10:00:10"),
        (key, "10:00:05", "09:00:15"),
        (key, "noon", ""),
        ("blank", "", ""),
    ]
    log = "".join(
        f"<contentPlayed><contentId>{name}</contentId><startTime>{day(-1)}T{start}</startTime>"
        f"<endTime>{day(-1)}T{end}</endTime></contentPlayed>"
        for name, start, end in records
    )
    player = f'<player id="1"><contentPlayLog>{log}</contentPlayLog></player>'
    report = f'<report xmlns="http://schemas.{namespace}">{player}</report>'
    action = ElementTree.fromstring(client.get(address + "playlist.smil").content).findtext(".//{*}action")
    for name in ("playlog-1.xml", "playerlog-2.xml"):
        assert client.put(f"{action}/{name}", report).status_code == 200
    assert (Play.objects.get().flight_id, SetAsidePlay.objects.count()) == (flight.pk, 2)
    assert (
        client.put(f"{action}/playlog-3.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>').status_code == 400
    )


@pytest.mark.parametrize(
    ("start", "end", "plays"), [("00", "09", 1), ("00", "08", 0), ("00.200", "09.200", 0)]
)
def test_a_smil_log_in_whole_seconds_may_be_a_second_short(client, start, end, plays):
    face = make_screen()
    minute, creative = f"{day(-1)}T10:00", sell(face).creatives.get()
    log = (
        f"<report><contentPlayed><contentId>creative-{creative.pk}</contentId>"
        f"<startTime>{minute}:{start}Z</startTime><endTime>{minute}:{end}Z</endTime></contentPlayed></report>"
    )
    assert client.put(address_for(face) + "logs/playlog.xml", log).json()["stored"] == plays


def test_a_message_is_a_picture_in_the_screens_size(client):
    face = make_screen(pixel_width=270, pixel_height=480)
    start_message("Bridge closed. " * 12, [face], HOUR)
    smil = ElementTree.fromstring(client.get(address_for(face) + "playlist.smil").content)
    source = next(each.get("src") for each in smil.iter("img") if "messages" in each.get("src"))
    picture = Image.open(BytesIO(client.get(source).content))
    assert picture.size == (270, 480)
    assert len(picture.getcolors(10_000)) > 2
