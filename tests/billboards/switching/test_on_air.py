from collections import Counter
from datetime import UTC, datetime, time, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from django.core.cache import caches
from django.urls import reverse
from django.utils import timezone

from billboards.creatives.library import set_status
from billboards.occupancy.windows import Window
from billboards.playout import rundowns
from billboards.playout.models import Switch, UrgentMessage
from billboards.playout.urgent import start_message
from billboards.rules.models import CategoryBan, FrequencyCap
from billboards.switching.deciding import decide_slice, put_on_air
from billboards.switching.live_model import served_model
from billboards.switching.memory import Memory
from billboards.switching.models import Slice
from billboards.switching.offers import SLICE, read_offers
from billboards.switching.on_air import on_air
from billboards.switching.prospects import look_ahead
from billboards.traces.models import Preference, vehicle_key, vehicle_keys
from billboards.traces.positions import record_positions
from billboards.traces.sights import sights_of
from tests.billboards.support import HOUR, at, decide, sell
from tests.billboards.switching.roadside import (
    MORNING,
    make_network,
    road_fixes,
    road_screens,
    serve_road_model,
)
from tests.support import run_job
from waypost.jobs.models import ModelVersion
from waypost.learning.switching.episodes import foresee
from waypost.learning.switching.traffic import Traffic, index_in

pytestmark = pytest.mark.django_db
MINUTE = timedelta(minutes=1)
NINE = at(1, 9)


@pytest.fixture
def set_clock(monkeypatch):
    return lambda moment: monkeypatch.setattr(timezone, "now", lambda: moment)


@pytest.fixture
def switch(set_clock):
    def switch(start, slices=1):
        for number in range(slices):
            set_clock(start + number * SLICE - MINUTE)
            assert put_on_air(decide_slice(start + number * SLICE))

    return switch


def sell_for(face, attribute, slots=1, profit=1, **line):
    flight = sell(face, slots, flexible=True, **line)
    flight.creatives.update(attributes=[attribute], profit=profit)
    return flight


def like(attribute, names):
    Preference.objects.bulk_create(
        Preference(vehicle=vehicle_key(name), attribute=attribute) for name in names
    )


def plays(face, start, length=HOUR):
    return Counter(spot.flight_id for spot in decide(face, start, start + length))


@pytest.fixture
def road():
    """One screen with two flexible shares. The recorded vehicles like coffee."""
    [face] = road_screens(1)
    make_network([face])
    serve_road_model()
    like("coffee", [f"cab-{each}" for each in range(24)])
    return face, sell_for(face, "golf"), sell_for(face, "coffee")


def test_the_job_switches_for_the_vehicles_that_are_coming(road, set_clock, owner_client):
    face, golf, _ = road
    set_clock(NINE - MINUTE)
    fixes = road_fixes(int(NINE.timestamp()) - 660, int(NINE.timestamp()) - 59)
    fixes["vehicle"] = "golfer-" + fixes["vehicle"]
    like("golf", fixes["vehicle"].unique())
    record_positions("taxis", fixes.to_dict("records"))

    assert run_job("switch_screens").result == {"in_time": True, "switched": 1}
    assert run_job("switch_screens").result is None

    assert plays(face, NINE, SLICE) == {golf.pk: 30}
    set_clock(NINE + MINUTE)
    shown = owner_client.get(reverse("admin:switching_feed")).json()
    assert "live positions" in shown["status"]
    assert len(shown["vehicles"]) == 24
    assert shown["screens"][str(face.pk)]["ad"] == str(golf.creatives.get())


def test_greedy_switches_while_every_version_is_held_back(road, set_clock):
    face, _, coffee = road
    ModelVersion.objects.update(is_live=False)
    set_clock(NINE - MINUTE)

    run_job("switch_screens")

    assert served_model().form == "greedy"
    assert plays(face, NINE, SLICE) == {coffee.pk: 30}


@pytest.mark.parametrize("lags", [(60, 60), (60, 180), (120, 360)])
def test_the_air_expects_what_the_simulation_would_from_each_fleets_feed(lags, set_clock):
    serve_road_model()
    model, start = served_model(), MORNING + 3600
    set_clock(now := datetime.fromtimestamp(start, UTC) - MINUTE)
    fixes = road_fixes(MORNING, start + 600)
    vehicle, names = pd.factorize(fixes["vehicle"])
    times = fixes["time"].dt.as_unit("s").astype(int).to_numpy()
    for fleet, lag in enumerate(lags):
        posted = fixes[(vehicle % 2 == fleet) & (times <= start - lag)]
        record_positions(f"Fleet {fleet}", posted.to_dict("records"))

    sights = sights_of(road_screens())
    live = look_ahead(model, sights, now + MINUTE, now)

    recorded = Traffic(
        model.grid, vehicle, times, model.grid.project(fixes["latitude"], fixes["longitude"]), 24
    )
    keys = vehicle_keys(names)
    [simulated], _ = foresee(
        recorded, np.array([start]), sights.keys, model.mobility(keys), np.resize(lags, (24, 1))
    )
    assert live.chances[:, index_in(live.vehicles, keys)] == pytest.approx(simulated, abs=0.02)
    assert np.count_nonzero(simulated.any(axis=0)) == (12 if lags[1] > 300 else 24)


@pytest.mark.parametrize("cap", [None, 90, 64])
def test_what_a_stopped_worker_left_owing_is_repaid_within_the_cap(road, switch, cap):
    face, golf, coffee = road
    if cap:
        FrequencyCap.objects.create(campaign=golf.campaign, plays_an_hour=cap)
    switch(NINE, slices=2)
    assert plays(face, NINE)[golf.pk] == 50

    switch(NINE + HOUR, slices=36)

    hours = [plays(face, NINE + number * HOUR) for number in (1, 2, 3)]
    assert sum(hour[golf.pk] - 60 for hour in hours) >= 10
    assert all(60 <= hour[golf.pk] <= (cap or 360) and hour[coffee.pk] >= 60 for hour in hours)


def test_a_new_worker_finds_a_days_first_offers_ready(road, set_clock, switch, monkeypatch):
    midnight = at(1, 0)
    set_clock(midnight - 3 * MINUTE)
    run_job("prepare_screens")
    caches["local"].clear()
    monkeypatch.setattr(rundowns, "lay_out", lambda *_: pytest.fail("It laid out a day."))

    switch(midnight, slices=2)


def test_stored_offers_follow_the_hour_new_sales_and_urgent_messages(road, set_clock):
    face, golf, coffee = road

    def offered(start):
        offers = read_offers([face], start)
        return dict(zip(offers.flights[0].tolist(), offers.shares.if_chosen[0].tolist(), strict=True))

    assert offered(NINE) == {golf.pk: 30, coffee.pk: 30}
    sell(face, windows=[Window(time(9), time(10)).to_json()])
    assert offered(NINE) == {golf.pk: 25, coffee.pk: 25}
    assert offered(NINE + 2 * HOUR) == {golf.pk: 30, coffee.pk: 30}
    set_clock(NINE + 2 * HOUR)
    start_message("Fog", [face], 7 * MINUTE)
    assert [offered(NINE + 2 * HOUR + number * SLICE)[golf.pk] for number in range(3)] == [0, 0, 30]


def test_with_no_feed_it_goes_by_usual_traffic_and_remembers_who_saw_what(road, switch):
    face, _, coffee = road

    switch(NINE, slices=3)

    assert plays(face, NINE, SLICE) == {coffee.pk: 30}
    assert not Slice.objects.first().has_feed
    assert Memory.of(Slice.objects.first()).views.sum(axis=0) == pytest.approx([0, 24 * 0.3], rel=0.01)
    switch(NINE + 3 * HOUR)
    assert not Memory.of(Slice.objects.first()).views.any()


def test_the_ordinary_schedule_plays_without_a_model_or_when_a_decision_is_late(set_clock):
    [face] = road_screens(1)
    network = make_network([face])
    sell_for(face, "golf")
    assert decide_slice(NINE) is None
    serve_road_model()
    decision = decide_slice(NINE)
    set_clock(NINE)

    assert decision.switches
    assert not put_on_air(decision)
    assert not Switch.objects.exists()
    network.is_switching = False
    network.save()
    assert decide_slice(NINE + SLICE) is None


def test_what_an_outage_left_owing_is_paid_in_the_next_hour(road, switch):
    face, golf, _ = road
    switch(NINE)
    assert plays(face, NINE)[golf.pk] == 55

    switch(NINE + HOUR, slices=12)

    assert plays(face, NINE, 2 * HOUR)[golf.pk] >= 120


@pytest.mark.parametrize("seed", range(2))
def test_whatever_was_sold_every_flight_gets_its_hours_plays_within_the_rules(seed, switch):
    random, faces = np.random.default_rng(seed), road_screens(14)
    make_network(faces)
    serve_road_model()
    like("coffee", [f"cab-{each}" for each in range(24)])
    fixed, categories = set(), {}
    for face in faces:
        for slots in random.permutation([1, 1, 2, 2])[: random.integers(2, 5)].tolist():
            line = {"category": str(random.choice(["", "", "Cars", "Wine"]))}
            if random.random() < 0.2:
                flight = sell(face, slots, **line)
                fixed.add(flight.pk)
            else:
                line["windows"] = [Window(time(9), time(9, 40)).to_json()] * (random.random() < 0.1)
                flight = sell_for(
                    face, str(random.choice(["golf", "coffee"])), slots, int(random.integers(1, 9)), **line
                )
            categories[flight.pk] = line["category"]
    for face in faces[:4]:
        FrequencyCap.objects.create(face=face, plays_an_hour=int(random.choice([70, 130])))
    CategoryBan.objects.create(face=faces[4], category="Wine")
    UrgentMessage.objects.create(text="Road shut", start=NINE + 50 * MINUTE, end=NINE + HOUR).faces.add(
        faces[5]
    )
    ordinary = {face: decide(face, NINE, NINE + HOUR) for face in faces}

    switch(NINE, slices=12)

    assert Switch.objects.values("face").distinct().count() >= 7
    for face, before in ordinary.items():
        after = decide(face, NINE, NINE + HOUR)
        assert not Counter(spot.flight_id for spot in before if spot.flight_id) - plays(face, NINE)
        assert all(
            old == new
            for old, new in zip(before, after, strict=True)
            if old.flight_id in fixed or old.message
        )
        for one, other in pairwise(spot.flight_id for spot in after):
            assert one == other or not categories.get(one) or categories.get(one) != categories.get(other)


def test_a_screen_that_is_sold_out_still_switches_and_ends_the_hour_level(road, switch):
    face, golf, coffee = road
    third = sell_for(face, "coffee", slots=4)

    switch(NINE, slices=12)

    assert Switch.objects.count() == 12
    assert plays(face, NINE) == {golf.pk: 60, coffee.pk: 60, third.pk: 240}


def test_on_air_names_what_the_players_get(road, switch, set_clock):
    face, _, coffee = road
    switch(NINE)
    set_clock(NINE + MINUTE)

    def shown():
        return on_air()["screens"][face.pk]["ad"]

    assert shown() == str(coffee.creatives.get())
    start_message("Fog", [face], MINUTE)
    assert shown() == "Urgent message: Fog"
    set_clock(NINE + 3 * MINUTE)
    assert shown() == str(coffee.creatives.get())
    set_status(coffee.creatives.get(), "withdrawn")
    assert shown() == "Ordinary schedule"
