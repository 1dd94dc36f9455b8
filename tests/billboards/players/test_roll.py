"""A process that many players poll answers the unchanged ones from memory."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from billboards.players import callers
from billboards.players.models import Player
from billboards.players.tokens import revoke
from billboards.playout.models import Switch
from billboards.playout.urgent import start_message
from tests.billboards.players.support import address_for
from tests.billboards.support import sell
from tests.factories import make_screen

pytestmark = pytest.mark.django_db


@pytest.fixture
def crowd(client, monkeypatch):
    face, etags = make_screen(), {}
    addresses = [address_for(face) + "playlist.json" for _ in range(callers.ROLL_FROM)]
    crowd = SimpleNamespace(face=face, flight=sell(face, flexible=True), seconds=0.0)
    monkeypatch.setattr(callers.roll, "__dict__", vars(callers.Roll()))
    monkeypatch.setattr(callers, "time", SimpleNamespace(monotonic=lambda: crowd.seconds))

    def poll(after=0.0):
        crowd.seconds += after
        answers = [client.get(each, headers={"If-None-Match": etags.get(each, '""')}) for each in addresses]
        etags.update((address, each.get("ETag")) for address, each in zip(addresses, answers, strict=True))
        return [each.status_code for each in answers]

    crowd.poll = poll
    poll(), poll(), poll(after=1)
    return crowd


def test_one_query_answers_a_second_of_unchanged_polls(crowd, django_assert_max_num_queries):
    crowd.poll()
    with django_assert_max_num_queries(2):  # and the installation's settings may be due
        assert set(crowd.poll(after=1) + crowd.poll(after=0.5)) == {304}


def switch(crowd):
    start = timezone.now() + timedelta(minutes=1)
    Switch.objects.create(face=crowd.face, flight=crowd.flight, start=start, end=start + timedelta(minutes=5))


@pytest.mark.parametrize("pause", [1, 3600])
@pytest.mark.parametrize(
    "change",
    [
        switch,
        lambda crowd: sell(crowd.face),
        lambda crowd: start_message("Fire", [crowd.face], timedelta(minutes=10)),
    ],
)
def test_a_change_reaches_every_player_a_second_later(crowd, change, pause):
    change(crowd)
    assert set(crowd.poll(after=pause)) == {200}
    assert set(crowd.poll()) == {304}


def test_a_revoked_player_is_sent_nothing_more(crowd, client):
    address = address_for(crowd.face) + "playlist.json"
    crowd.poll(), crowd.poll(after=1)
    for player in Player.objects.all():
        revoke(player)
    assert client.get(address).status_code == 410, "the roll still has it"
    assert set(crowd.poll(after=1)) == {410}
