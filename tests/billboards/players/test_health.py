"""Pairing, health and their pages."""

import math
import re
from datetime import timedelta

import pytest
from django.urls import reverse

from billboards.players import contact
from billboards.players.health import State, read_health
from billboards.players.models import Pairing, Player
from billboards.players.tokens import begin_pairing, pair
from tests.billboards.players.support import address_for
from tests.billboards.support import at, make_creative, set_clock
from tests.factories import make_screen
from tests.support import run_job
from waypost.core.models import Installation, Mail
from waypost.errors import Refusal

pytestmark = pytest.mark.django_db


def test_a_code_pairs_one_device_once(client, owner_client):
    face, offer = make_screen(), client.post("/player/code").json()
    assert client.get(offer["address"]).status_code == 404
    typed = f"{offer['code'][:3]} {offer['code'][3:]}".lower()
    owner_client.post(reverse("admin:screen_players", args=[face.pk]), {"code": typed})
    assert client.get(offer["address"]).status_code == 200
    with pytest.raises(Refusal, match="No device"):
        pair(offer["code"], make_screen())


def test_a_code_runs_out():
    code, _ = begin_pairing()
    Pairing.objects.update(expires_at=at(-1))
    with pytest.raises(Refusal, match="No device"):
        pair(code, make_screen())


def test_an_address_is_shown_once_and_can_be_revoked(client, owner_client):
    page = reverse("admin:screen_players", args=[make_screen().pk])
    [address, _] = re.findall(r"/player/\w+/vast.xml", owner_client.post(page, {"kind": "vast"}).text)
    assert client.get(address).status_code == 200
    assert address not in owner_client.get(page).text
    owner_client.post(reverse("admin:revoke_player", args=[Player.objects.get().pk]))
    assert client.get(address).status_code == 410


def test_the_health_page_shows_what_a_screen_says_it_is_playing(client, owner_client):
    face, creative = make_screen(latitude=37.7, longitude=-122.4), make_creative(name="Winter sale")
    make_screen()
    client.get(address_for(face) + "playlist.json", headers={"Waypost-Playing": f"creative-{creative.pk}"})
    assert [each.state for each in read_health()] == [State.ONLINE, State.UNPAIRED]
    assert "Winter sale" in owner_client.get(reverse("admin:screen_health")).text


def test_routine_contacts_are_written_together_and_an_overdue_one_at_once(client, monkeypatch):
    addresses = [address_for(make_screen()) + "playlist.json" for _ in range(3)]

    def seen_after_poll(second, address):
        set_clock(monkeypatch, at(1, 9) + timedelta(seconds=second))
        client.get(address)
        return [
            (each.last_seen - at(1, 9)).seconds for each in Player.objects.order_by("pk") if each.last_seen
        ]

    assert [seen_after_poll(0, address) for address in addresses][-1] == [0, 0, 0]
    monkeypatch.setattr(contact, "GATHERED_SECONDS", math.inf)
    assert seen_after_poll(25, addresses[0]) == seen_after_poll(26, addresses[1]) == [0, 0, 0]
    assert seen_after_poll(60, addresses[1]) == [0, 60, 0]
    monkeypatch.setattr(contact, "GATHERED_SECONDS", 0)
    assert seen_after_poll(27, addresses[2]) == [25, 60, 27]


def test_silence_is_mailed_once_and_only_in_open_hours(client, monkeypatch):
    Installation(contact_email="office@example.com").save()
    face = make_screen(opens_at=6, closes_at=22)
    address = address_for(face) + "playlist.json"
    steps = [
        (at(1, 21, 55), True, 0),
        (at(1, 23), False, 0),
        (at(2, 6, 5), False, 0),
        (at(2, 6, 11), False, 1),
        (at(2, 7), False, 1),
        (at(2, 8), True, 1),
        (at(2, 8, 11), False, 2),
    ]
    for moment, calls, mails in steps:
        set_clock(monkeypatch, moment)
        if calls:
            client.get(address)
        run_job("report_silent_screens")
        assert Mail.objects.count() == mails
    assert Mail.objects.first().subject == f"{face} has fallen silent"
