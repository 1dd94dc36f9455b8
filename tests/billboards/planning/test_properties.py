"""Generated screens, bookings and rules, judged by a checker that shares no code with the scheduler."""

import random
from collections import Counter
from contextlib import suppress
from datetime import time, timedelta

import pandas as pd
import pytest

from billboards.audience.models import Condition
from billboards.occupancy.windows import Window
from billboards.planning import audiences
from billboards.planning.models import Schedule
from billboards.playout.models import Switch
from billboards.rules.models import CategoryBan, FrequencyCap, Trigger
from billboards.rules.pins import pin
from tests.billboards.checker import Checker
from tests.billboards.support import HOUR, at, decide, forecast_peaks, plan, sell
from tests.factories import day, make_screen
from waypost.errors import Refusal

CATEGORIES = {"Cars": 8, "Beer": 21, "Coffee": 9, "": 14}


def generate(draw):
    face = make_screen(
        slots=draw.choice([2, 3, 4, 6, 6, 7, 8]),
        spot_seconds=draw.choice([30, 45, 56, 60]),
        timezone=draw.choice(["UTC", "Europe/London", "America/Sao_Paulo", "Asia/Kolkata"]),
        **draw.choice([{}, {}, {"opens_at": 6, "closes_at": 22}, {"opens_at": 18, "closes_at": 3}]),
    )
    flights, free = [], max(face.slots - draw.choice([0, 0, 1, 2]), 1)
    while free > 0:
        slots = min(draw.choice([1, 1, 1, 2, 3]), free)
        window = Window(time(draw.randrange(24), draw.choice([0, 16])), time(draw.randrange(24), 30))
        start, windows = draw.choice([(1, []), (2, []), (2, []), (1, [window.to_json()])])
        terms = {
            "flexible": draw.random() < 0.7,
            "category": draw.choice(list(CATEGORIES)),
            "windows": windows,
        }
        flights.append(sell(face, slots, start=day(start), end=day(2), **terms))
        free -= slots
    return face, flights


def add_rules(draw, face, flights):
    if draw.random() < 0.4:
        first = draw.randrange(24)
        CategoryBan.objects.create(
            category="Beer", from_hour=first, until_hour=(first + draw.randrange(1, 9)) % 24
        )
    for flight in flights:
        even = flight.reservation.slots * 3600 / face.loop_seconds
        if draw.random() < 0.25:
            FrequencyCap.objects.create(
                campaign=flight.campaign, plays_an_hour=int(even * draw.uniform(0.9, 3))
            )
        if draw.random() < 0.15 and face.timezone != "Asia/Kolkata":
            Trigger.objects.create(campaign=flight.campaign, weather="rain")
    Condition.objects.bulk_create(
        [Condition(time=at(1) + n * HOUR, weather=draw.choice(["rain", "clear"])) for n in range(72)],
        ignore_conflicts=True,
    )


def audience_by_flight(checker, spots, flights):
    """What each flight gets, and the least that even rotation would give it under the rules."""
    hours = pd.date_range(checker.start, checker.end, freq="h")
    people = audiences.forecast_audience([0], hours, [(None, flight.category) for flight in flights])[0]
    length = checker.loops[0][1] - checker.start

    def hour_of_loop(moment):
        return (moment - checker.start) // length * length // HOUR

    for flight, curve in zip(flights, people, strict=True):
        got = sum(curve[hour_of_loop(spot.start)] for spot in spots if spot.flight_id == flight.pk)
        loops = Counter(hour_of_loop(each[0]) for each in checker.loops if checker.has_room(flight, *each))
        caps = [cap.plays_an_hour for cap in checker.caps if cap.campaign == flight.campaign]
        slots = flight.reservation.slots
        even = sum(curve[hour] * min([slots * count, *caps]) for hour, count in loops.items())
        yield flight, got + (curve.max() if flight.category else 0), even


@pytest.mark.parametrize("seed", [*range(24), 34, 62])
def test_a_schedule_keeps_every_rule_or_names_what_it_cannot(db, monkeypatch, seed):
    draw = random.Random(seed)
    if seed % 6:
        forecast_peaks(monkeypatch, CATEGORIES)
    face, flights = generate(draw)
    add_rules(draw, face, flights)
    for flight in flights[:1]:
        with suppress(Refusal):
            pin(flight, at(2, draw.randrange(4, 18)))
    plan(face)

    checker = Checker(face, day(2))
    spots = decide(face, checker.start, checker.end)
    assert list(checker.broken_rules(decide(face, checker.start - HOUR, checker.start + HOUR))) == []
    assert list(checker.broken_rules(spots)) == []
    problems = [each for each in Schedule.objects.get().problems if each.startswith(f"{day(2):%a}")]
    assert list(checker.unmet_promises(spots, problems)) == []
    if seed % 6:
        for flight, got, even in audience_by_flight(checker, spots, flights):
            kept, _ = checker.named(flight.pk, problems, r"gets ([\d,]+) of its ([\d,]+)") or (1, 1)
            is_named = checker.named(flight.pk, problems, "reaches fewer") is not None
            percent = checker.named(flight.pk, problems, r"gets .* It reaches (\d+)%")
            least = percent[0] / 100 if percent else bool(kept)
            assert got >= even * least - 1e-6 or is_named


@pytest.mark.parametrize("seed", range(100, 106))
def test_new_rules_and_switches_break_nothing_before_the_scheduler_runs(db, monkeypatch, seed):
    draw = random.Random(seed)
    forecast_peaks(monkeypatch, CATEGORIES)
    face, flights = generate(draw)
    plan(face)
    add_rules(draw, face, flights)
    checker, length = Checker(face, day(2)), timedelta(minutes=5)
    ordinary = decide(face, checker.start, checker.end)
    Switch.objects.bulk_create(
        Switch(face=face, start=start, end=start + length, flight=flight)
        for start in (checker.start + n * length for n in range(-12, 288))
        for flight in draw.sample(flights, min(len(flights), draw.random() < 0.7))
    )

    spots = decide(face, checker.start, checker.end)
    assert list(checker.broken_rules(ordinary)) == list(checker.broken_rules(spots)) == []
    fixed = {flight.pk for flight in flights if not flight.is_flexible}
    assert [each for each in spots if each.flight_id in fixed] == [
        each for each in ordinary if each.flight_id in fixed
    ]
    for spot in draw.sample(spots, 10):
        assert decide(face, spot.start, spot.end) == [spot]


def test_the_checker_notices_a_broken_rule(db):
    face = make_screen(spot_seconds=60)
    flight = sell(face, category="Beer")
    checker = Checker(face, day(1))
    spots = decide(face, checker.start, checker.end)
    assert list(checker.broken_rules(spots)) == list(checker.unmet_promises(spots)) == []

    CategoryBan.objects.create(category="Beer", from_hour=7, until_hour=8)
    FrequencyCap.objects.create(campaign=flight.campaign, plays_an_hour=9)
    assert len(list(Checker(face, day(1)).broken_rules(spots))) == 10 + 1
    assert len(list(checker.unmet_promises(spots[12:]))) == 2
    told = [f"Mon 1 Jan: {flight} gets 238 of its 240 plays, because of the ban."]
    assert list(Checker(face, day(1)).unmet_promises(spots[12:], told)) == []
    assert len(list(Checker(face, day(1)).unmet_promises(spots[60:], told))) == 2
