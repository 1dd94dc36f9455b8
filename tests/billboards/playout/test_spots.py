"""Urgent messages and switches."""

import random
from collections import Counter
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps

from billboards.creatives.library import set_status
from billboards.delivery.models import DailyDelivery
from billboards.planning.models import Schedule
from billboards.playout.displacement import (
    Debt,
    displaced,
    displaced_by,
    store_displaced,
    uncounted_messages,
)
from billboards.playout.models import OwedPlays, Switch, UrgentMessage
from billboards.playout.urgent import end_message, start_message
from billboards.rules.models import Trigger
from ooh_market.fulfilment.tallies import displaced_plays
from tests.billboards.support import HOUR, at, decide, make_creative, plan, sell, set_clock
from tests.factories import day, make_face, make_screen
from tests.support import run_job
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
    clock(noon + 2 * HOUR)
    run_job("count_displaced_plays")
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
    assert decide(face, noon + 30 * MINUTE, noon + HOUR)[0].message.text == "Fog"
    clock(noon + 3 * HOUR)
    assert displaced_by([first, second]) == {first.pk: 40, second.pk: 20}


@pytest.mark.parametrize("has_worker", [True, False])
def test_a_line_booked_during_a_message_is_owed_its_plays_from_then_and_none_before_they_are_due(
    clock, has_worker
):
    face, noon = make_screen(), at(1, 12)
    early = sell(face)
    clock(noon)
    start_message("Fog", [face], HOUR)

    def owed_at(minutes, *flights):
        clock(noon + minutes * MINUTE)
        if has_worker:
            run_job("count_displaced_plays")
        found = displaced_plays(each.pk for each in flights)
        return [found[each.pk].total() for each in flights]

    assert (owed_at(0, early), owed_at(20, early)) == ([0], [20])
    late = sell(face, 2, start=noon.date())
    assert owed_at(30, early, late) == [30, 20]
    assert owed_at(200, early, late) == [60, 80]
    assert uncounted_messages().exists() != has_worker


def test_plays_that_were_displaced_stay_owed_when_the_artwork_is_withdrawn(clock):
    face, noon = make_screen(), at(1, 12)
    flight = sell(face)
    clock(noon)
    message = start_message("Fog", [face], HOUR)
    clock(noon + 15 * MINUTE)
    run_job("count_displaced_plays")
    set_status(flight.creatives.get(), "withdrawn")
    clock(noon + HOUR)
    assert displaced_by([message]) == {message.pk: 15}


@pytest.mark.parametrize("seed", range(4))
def test_what_is_owed_is_what_players_were_told_to_show_a_message_for(clock, seed):
    """Messages start, overlap and end around midnight, while the job counts at odd moments."""
    draw, face = random.Random(seed), make_screen(slots=5, spot_seconds=[7, 10, 45, 120][seed])
    flights, now, sent = [sell(face), sell(face, 2, flexible=True)], at(1, 23, 20), []
    span = now, now + 6 * HOUR
    ordinary = decide(face, *span)
    for _ in range(25):
        clock(now := now + timedelta(seconds=draw.choice([1, 3, draw.uniform(0, 600)])))
        step, showing = draw.randrange(3), [each for each in sent if each.is_showing]
        if step == 0:
            sent.append(start_message("Fog", [face], draw.randrange(1, 30) * MINUTE))
        elif step == 1 and showing:
            end_message(draw.choice(showing))
        else:
            store_displaced()
        taken = Counter(
            Debt(spot.message.id, usual.flight_id, spot.start.date())
            for usual, spot in zip(ordinary, decide(face, span[0], now), strict=False)
            if spot.message and usual.flight_id and spot.end <= now
        )
        assert displaced([each.pk for each in flights]) == taken
    assert taken


def test_catch_up_yields_to_a_message_without_being_owed_twice(clock):
    face, noon = make_screen(), at(1, 12)
    flight = sell(face, start=day(-9))
    DailyDelivery.objects.create(
        face=face,
        day=day(-1),
        creative=flight.creatives.get(),
        flight=flight,
        plays=9,
        last_start=at(0) - MINUTE,
    )
    plan(face)
    assert sum(spot.flight_id == flight.pk for spot in decide(face, noon, noon + HOUR)) == 75
    clock(noon)
    message = start_message("Fog", [face], HOUR)
    clock(noon + HOUR)
    assert displaced_by([message]) == {message.pk: 60}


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


def test_a_switch_takes_only_flexible_and_unsold_spots():
    face, span = make_screen(), (at(1, 9), at(1, 9, 5))
    fixed, chosen, other = sell(face, 2), sell(face, flexible=True), sell(face, flexible=True)
    Switch.objects.create(face=face, start=span[0], end=span[1], flight=chosen)
    assert Counter(spot.flight_id for spot in decide(face, *span)) == {fixed.pk: 10, chosen.pk: 20}
    assert sum(spot.flight_id == other.pk for spot in decide(face, span[1], at(1, 9, 10))) == 5


@pytest.mark.parametrize(("venue", "seconds", "plays"), [(301, 5, False), (301, 6, True), (1001, 5, True)])
def test_a_roadside_screen_under_the_minimum_dwell_shows_only_urgent_messages(clock, venue, seconds, plays):
    face, span = make_screen(venue_type=venue, spot_seconds=seconds), (at(1, 9), at(1, 9, 5))
    sell(face)
    chosen = sell(face, flexible=True)
    make_creative(is_house=True)
    Switch.objects.create(face=face, start=span[0], end=span[1], flight=chosen)
    assert {bool(spot.creative) for spot in decide(face, at(1, 9), at(1, 10))} == {plays}
    plan(face)
    assert {bool(spot.creative) for spot in decide(face, at(1, 9), at(1, 10))} == {plays}
    assert any("blank until" in each for each in Schedule.objects.get().problems) != plays
    clock(span[0])
    start_message("Fog", [face], HOUR)
    assert {spot.message.text for spot in decide(face, *span)} == {"Fog"}


def test_an_upgrade_recounts_a_running_message_and_mends_a_trigger_for_sunny(clock):
    face, noon = make_screen(), at(1, 12)
    flight = sell(face)
    clock(noon)
    ended, running = start_message("Fog", [make_screen()], MINUTE), start_message("Fire", [face], HOUR)
    UrgentMessage.objects.update(counted_until=None)
    for message in (ended, running):
        OwedPlays.objects.create(message=message, flight=flight, day=noon.date(), plays=60)
    Trigger.objects.create(campaign="other", weather="Sunny")
    clock(noon + 10 * MINUTE)
    migration = import_module("billboards.migrations.0004_displaced_plays_so_far")
    migration.recount_running_messages(apps, None)
    migration.name_weather_by_its_kind(apps, None)
    assert displaced_by([ended, running]) == {ended.pk: 60, running.pk: 10}
    assert Trigger.objects.get().weather == "clear"
