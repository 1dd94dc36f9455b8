from datetime import time, timedelta
from unittest.mock import Mock

import numpy as np
import pytest
from django.db import connection

from billboards.audience.models import Condition
from billboards.creatives.models import HousePlacement
from billboards.delivery.models import DailyDelivery
from billboards.inventory.models import Change, Face
from billboards.occupancy.windows import Window
from billboards.planning.models import Schedule
from billboards.planning.plans import stale_screens
from billboards.planning.solver import solve
from billboards.playout.urgent import start_message
from billboards.rules.models import CategoryBan, FrequencyCap, SeparationWaiver, Trigger
from billboards.rules.pins import pin
from tests.billboards.support import (
    at,
    decide,
    forecast_peaks,
    hourly_plays,
    make_creative,
    plan,
    sell,
    set_clock,
)
from tests.factories import day, make_screen
from tests.support import race, run_job
from waypost.errors import Refusal
from waypost.files.exporting import export_table

pytestmark = pytest.mark.django_db


@pytest.fixture
def face(monkeypatch):
    forecast_peaks(monkeypatch, {"Coffee": 8, "Beer": 21})
    return make_screen(population=100_000)


def test_shares_become_whole_evenly_spaced_plays():
    face = make_screen(slots=18)
    flights = [sell(face, slots) for slots in (10, 2, 1, 1, 3, 1)]
    plan(face)
    hour = [spot.flight_id for spot in decide(face, at(1, 9), at(1, 10))]
    assert [hour.count(flight.pk) for flight in flights] == [200, 40, 20, 20, 60, 20]
    assert set(np.diff(np.flatnonzero(np.array(hour) == flights[2].pk))) == {18}


def test_flexible_shares_move_to_their_own_hours_and_fixed_ones_stay(face):
    coffee, beer = (sell(face, 2, flexible=True, category=each) for each in ("Coffee", "Beer"))
    fixed = sell(face, 2)
    plan(face)
    morning, evening = hourly_plays(face, coffee), hourly_plays(face, beer)
    assert (morning[8], morning[21], evening[8], evening[21]) == (240, 0, 0, 240)
    assert morning.sum() == evening.sum() == 2880
    assert set(hourly_plays(face, fixed)) == {120}
    assert Schedule.objects.get().gain > 0.2


def test_ads_that_want_the_same_hours_share_the_gain(face):
    flights = [sell(face, flexible=True) for _ in range(3)]
    plan(face)
    people = 100 + 900 * np.exp(-(((np.arange(24) - 12) / 4) ** 2))
    gains = [hourly_plays(face, flight) @ people / (60 * people.sum()) for flight in flights]
    assert 1.5 < min(gains) <= max(gains) < min(gains) * 1.02


def test_with_no_forecast_ads_rotate_evenly_and_a_ban_spreads_its_plays():
    face = make_screen()
    other, beer = sell(face, flexible=True), sell(face, flexible=True, category="Beer")
    CategoryBan.objects.create(category="beer", from_hour=6, until_hour=12)
    plan(face)
    assert set(hourly_plays(face, other)) == {60}
    plays = hourly_plays(face, beer)
    assert (plays.sum(), plays[6:12].sum(), plays.max()) == (1440, 0, 90)


def test_plays_under_one_a_loop_are_spread_through_the_hour(face):
    flight = sell(face)
    FrequencyCap.objects.create(campaign=flight.campaign, plays_an_hour=20)
    minutes = [spot.start.minute for spot in decide(face, at(1, 9), at(1, 10)) if spot.flight_id]
    assert len(minutes) == 20
    assert max(np.diff(minutes)) < 6


def test_planning_again_keeps_the_hours_that_have_played(face, monkeypatch):
    flight = sell(face, flexible=True, category="Coffee")
    plan(face)
    before = hourly_plays(face, flight)
    forecast_peaks(monkeypatch, {"Coffee": 20})
    set_clock(monkeypatch, at(1, 7, 30))
    plan(face)
    after = hourly_plays(face, flight)
    assert (after[:8].tolist(), after.sum()) == (before[:8].tolist(), 1440)
    assert after[20] > before[20]


def test_a_ban_covers_a_venues_children_and_house_content():
    roadside, cinema = make_screen(venue_type=30101), make_screen(venue_type=1001)
    make_creative(is_house=True, category="Beer")
    CategoryBan.objects.create(category="Beer", venue_type=3)
    for face in (roadside, cinema):
        sell(face, category="Beer")
    assert not any(spot.creative for spot in decide(roadside, at(1), at(1, 1)))
    assert all(spot.creative for spot in decide(cinema, at(1), at(1, 1)))


def test_a_trigger_holds_only_where_the_forecast_says_so():
    face = make_screen(area="Docks")
    flight = sell(face)
    Trigger.objects.create(campaign=flight.campaign, weather="Rain", highest_temperature=10)
    Condition.objects.create(time=at(1, 9), weather="rain", temperature=8)
    Condition.objects.create(time=at(1, 9), area="Docks", event="Regatta")
    Condition.objects.create(time=at(1, 10), weather="rain", temperature=15)
    Condition.objects.create(time=at(1, 11), weather="rain")
    Condition.objects.create(time=at(1, 12), area="Hills", weather="rain", temperature=8)
    assert np.flatnonzero(hourly_plays(face, flight)).tolist() == [9]


@pytest.mark.parametrize(("wanted", "hours"), [("Rain", [9, 10]), ("thunderstorm", [10])])
def test_a_trigger_for_a_kind_of_weather_holds_under_any_name_for_it(wanted, hours):
    face = make_screen()
    flight = sell(face)
    Trigger.objects.create(campaign=flight.campaign, weather=wanted)
    for hour, weather in enumerate(["Light showers", "Thunderstorm", "Sunny"], 9):
        Condition.objects.create(time=at(1, hour), weather=weather)
    assert np.flatnonzero(hourly_plays(face, flight)).tolist() == hours


def test_a_video_stops_when_its_screen_no_longer_takes_video():
    face = make_screen(allows_motion=True)
    flight = sell(face, artwork=False)
    flight.creatives.add(make_creative(owner=flight.owner, content_type="video/mp4"))
    assert hourly_plays(face, flight).any()
    face.allows_motion = False
    face.save()
    assert not hourly_plays(face, flight).any()


@pytest.mark.django_db(transaction=True)
def test_others_can_write_while_the_job_solves(face, monkeypatch):
    def solve_as_another_writes(problems):
        assert race([lambda: Face.objects.filter(pk=face.pk).touch(Change.PLAYOUT)]) == [None]
        assert not connection.in_atomic_block
        return solve(problems)

    sell(face, flexible=True)
    monkeypatch.setattr("billboards.planning.weeks.solve", solve_as_another_writes)
    run_job("schedule_screens")
    assert list(stale_screens()) == [face]  # the change came after its rules were read


def test_a_pin_holds_an_ad_in_a_quiet_hour(face):
    flight = sell(face, flexible=True, category="Coffee")
    pin(flight, at(1, 22, 15), 90)
    plan(face)
    plays = hourly_plays(face, flight)
    assert (plays[22], plays.sum()) == (90, 1440)
    for arguments, reason in [
        ((sell(face), at(1, 22)), "fixed share"),
        ((flight, at(-1, 22)), "already begun"),
        ((flight, at(30, 22)), "may not play then"),
        ((flight, at(1, 22), 301), "from 1 to 300"),
    ]:
        with pytest.raises(Refusal, match=reason):
            pin(*arguments)


def test_rules_that_cannot_hold_are_named_and_the_last_good_schedule_stays(face):
    coffee, beer = (sell(face, flexible=True, category=each) for each in ("Coffee", "Beer"))
    plan(face)
    before = hourly_plays(face, coffee)
    ban = CategoryBan.objects.create(category="Beer")
    plan(face)
    assert "gets 0 of its 1,440 plays, because of the ban “No Beer”" in Schedule.objects.get().problems[-1]
    assert (hourly_plays(face, coffee).tolist(), hourly_plays(face, beer).sum()) == (before.tolist(), 0)

    newcomer = sell(face, flexible=True)
    plan(face)
    assert hourly_plays(face, newcomer).sum() == 1440
    ban.delete()
    plan(face)
    assert not any(each.startswith(f"{day(1):%a}") for each in Schedule.objects.get().problems)


def test_competitors_that_cannot_be_kept_apart_are_named_until_separation_is_waived(face):
    flights = [sell(face, category="Cars") for _ in range(4)]
    plan(face)
    assert "because of separation from" in Schedule.objects.get().problems[-1]
    assert [hourly_plays(face, flight).sum() for flight in flights] == [1080] * 4
    SeparationWaiver.objects.create(face=face, category="cars")
    plan(face)
    assert Schedule.objects.get().problems == []
    assert [hourly_plays(face, flight).sum() for flight in flights] == [1440] * 4


def test_a_crowded_flights_warning_gives_the_audience_that_it_loses(face):
    rush = [Window(time(6), time(11)).to_json()]
    crowded = sell(face, 2, category="Coffee")
    for _ in range(2):
        sell(face, 2, category="Coffee", windows=rush)
    plan(face)
    [warning] = [
        each
        for each in Schedule.objects.get().problems
        if each.startswith(f"{day(1):%a}") and "of its 2,880" in each
    ]
    people = 100 + 900 * np.exp(-((((np.arange(24) - 8 + 12) % 24 - 12) / 4) ** 2))
    plays = hourly_plays(face, crowded)
    reached = plays @ people / (120 * people.sum())
    assert reached < plays.sum() / 2880 - 0.1
    assert f"It reaches {int(100 * reached)}% of the audience" in warning


def test_a_solver_failure_is_named_and_the_schedule_stays(face, monkeypatch):
    flight = sell(face, flexible=True)
    plan(face)
    before = hourly_plays(face, flight).tolist()
    monkeypatch.setattr("highspy.Highs.run", Mock())
    plan(face)
    assert "The solver failed" in Schedule.objects.get().problems[0]
    assert hourly_plays(face, flight).tolist() == before


def test_a_change_reschedules_only_the_screens_concerned(face, monkeypatch):
    other = make_screen(area="Docks")
    flight = sell(face)
    creative = flight.creatives.get()
    changes = [
        (lambda: sell(other), [other]),
        (creative.save, [face]),
        (flight.creatives.clear, [face]),
        (lambda: FrequencyCap.objects.create(campaign=flight.campaign, plays_an_hour=99), [face]),
        (lambda: CategoryBan.objects.create(category="Beer", face=other), [other]),
        (CategoryBan.objects.all().delete, [other]),
        (lambda: Condition.objects.create(time=at(2), area="Docks"), [other]),
        (lambda: start_message("Fog", [face], timedelta(minutes=5)), []),
        (lambda: set_clock(monkeypatch, at(1)), [face, other]),
    ]
    for change, concerned in changes:
        run_job("schedule_screens")
        assert not stale_screens().exists()
        change()
        assert set(stale_screens()) == set(concerned)


def test_catch_up_takes_unsold_time_only_and_an_ended_flight_takes_none():
    face = make_screen()
    ended, behind, level = (
        sell(face, start=day(-2), end=day(-1)),
        sell(face, start=day(-9)),
        sell(face, 4, start=day(0)),
    )
    for flight in (ended, behind):
        creative, last = flight.creatives.get(), at(0) - timedelta(minutes=1)
        DailyDelivery.objects.create(
            face=face, day=day(-1), creative=creative, flight=flight, plays=940, last_start=last
        )
    plan(face)
    assert hourly_plays(face, ended).sum() == 0
    assert set(hourly_plays(face, level)) == {240}
    assert 60 < hourly_plays(face, behind).min() <= hourly_plays(face, behind).max() < 120


def test_house_content_follows_its_placements_weights_and_shape():
    face, other, tall = make_screen(), make_screen(), make_screen(pixel_width=90, pixel_height=160)
    anywhere, placed = make_creative(is_house=True), make_creative(is_house=True)
    make_creative(is_house=True, status="pending")
    HousePlacement.objects.create(creative=placed, face=face, weight=3)
    sell(face, artwork=False)

    def shown(screen):
        return [spot.creative and spot.creative.id for spot in decide(screen, at(1), at(1, 1))]

    assert (shown(face).count(placed.pk), shown(face).count(anywhere.pk)) == (270, 90)
    assert (set(shown(other)), set(shown(tall))) == ({anywhere.pk}, {None})

    HousePlacement.objects.create(creative=placed, face=tall)
    assert placed.pk not in shown(other)
    HousePlacement.objects.all().delete()
    assert placed.pk in shown(other)


def test_the_export_agrees_with_what_plays(face):
    flight, waiting = sell(face, flexible=True, category="Coffee"), sell(face, artwork=False)
    flight.creatives.add(second := make_creative())
    columns, rows = export_table("schedule", day(1), day(1))
    rows = [dict(zip(columns, row, strict=True)) for row in rows]
    [peak] = [row for row in rows if row["creative"] == second.code and row["time"] == at(1, 8).isoformat()]
    assert (
        peak["plays"]
        == sum(
            spot.creative is not None and spot.creative.id == second.pk
            for spot in decide(face, at(1, 8), at(1, 9))
        )
        == 150
    )
    assert peak["grp"] == pytest.approx(100 * 150 * (1000 / 60) / 100_000)
    assert sum(row["plays"] for row in rows if row["creative"] == f"Awaiting artwork: {waiting}") == 1440
