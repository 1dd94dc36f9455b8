"""Urgent messages and overrides."""

from collections import Counter
from datetime import timedelta

import pytest

from billboards.scheduling.decisions import decide
from billboards.scheduling.models import Override, OwedPlays, Schedule
from billboards.scheduling.urgent import end_message, start_message
from tests.billboards.scheduling.support import HOUR, at, make_creative, plan, sell, set_clock
from tests.factories import make_face, make_screen
from waypost.errors import Refusal

pytestmark = pytest.mark.django_db
MINUTE = timedelta(minutes=1)


@pytest.fixture
def clock(monkeypatch):
    return lambda moment: set_clock(monkeypatch, moment)


def test_a_message_takes_over_ends_by_itself_and_its_plays_are_owed(clock):
    face, other = make_screen(), make_screen()
    flight, noon = sell(face, 2), at(1, 12)
    clock(noon)
    assert not decide(face, noon, noon + HOUR)[0].message
    message = start_message("Bridge closed", [face], HOUR)
    assert {spot.message.text for spot in decide(face, noon, noon + HOUR)} == {"Bridge closed"}
    assert not any(
        spot.message for spot in decide(other, noon, noon + HOUR) + decide(face, noon + HOUR, noon + 2 * HOUR)
    )
    assert list(message.owed.values_list("flight", "day", "plays")) == [(flight.pk, noon.date(), 120)]


def test_a_play_is_owed_once_when_messages_overlap_or_end_early(clock):
    face, noon = make_screen(), at(1, 12)
    sell(face)
    clock(noon)
    first = start_message("Fog", [face], HOUR)
    clock(noon + 10 * MINUTE)
    second = start_message("Bridge closed", [face], 2 * HOUR)
    clock(noon + 30 * MINUTE)
    end_message(second)
    assert dict(OwedPlays.objects.values_list("message", "plays")) == {first.pk: 40, second.pk: 20}
    assert decide(face, noon + 30 * MINUTE, noon + HOUR)[0].message.text == "Fog"


def test_a_message_needs_text_screens_and_an_end():
    screen = make_screen()
    for arguments in [
        (" ", [screen], HOUR),
        ("Fog", [], HOUR),
        ("Fog", [make_face()], HOUR),
        ("Fog", [screen], 99 * HOUR),
    ]:
        with pytest.raises(Refusal):
            start_message(*arguments)


def test_an_override_takes_only_flexible_and_unsold_spots():
    face, span = make_screen(), (at(1, 9), at(1, 9, 5))
    fixed, chosen, other = sell(face, 2), sell(face, flexible=True), sell(face, flexible=True)
    Override.objects.create(face=face, start=span[0], end=span[1], flight=chosen)
    assert Counter(spot.flight_id for spot in decide(face, *span)) == {fixed.pk: 10, chosen.pk: 20}
    assert sum(spot.flight_id == other.pk for spot in decide(face, span[1], at(1, 9, 10))) == 5


@pytest.mark.parametrize(("venue", "seconds", "plays"), [(301, 5, False), (301, 6, True), (1001, 5, True)])
def test_a_roadside_screen_under_the_minimum_dwell_shows_only_urgent_messages(clock, venue, seconds, plays):
    face, span = make_screen(venue_type=venue, spot_seconds=seconds), (at(1, 9), at(1, 9, 5))
    sell(face)
    chosen = sell(face, flexible=True)
    make_creative(is_house=True)
    Override.objects.create(face=face, start=span[0], end=span[1], flight=chosen)
    assert {bool(spot.creative) for spot in decide(face, at(1, 9), at(1, 10))} == {plays}
    plan(face)
    assert {bool(spot.creative) for spot in decide(face, at(1, 9), at(1, 10))} == {plays}
    assert any("blank until" in each for each in Schedule.objects.get().problems) != plays
    clock(span[0])
    start_message("Fog", [face], HOUR)
    assert {spot.message.text for spot in decide(face, *span)} == {"Fog"}
