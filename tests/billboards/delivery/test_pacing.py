from datetime import date, time

import pytest

from billboards.delivery.pacing import extra_plays, paces
from billboards.delivery.promise import Promise
from billboards.inventory.models import Face
from billboards.occupancy.models import Reservation
from billboards.occupancy.windows import Window
from tests.billboards.delivery.helpers import play, screen_line
from tests.factories import day
from waypost.core.models import Installation

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("face", "windows", "start", "plays"),
    [
        ({"slots": 5, "opens_at": 8, "closes_at": 18}, [], date(2026, 6, 1), 720),
        ({"timezone": "Europe/London"}, [Window(time(22), time(6))], date(2026, 3, 28), 420),
        ({"timezone": "Europe/London"}, [Window(time(22), time(6))], date(2026, 10, 24), 540),
        ({}, [Window(time(8), time(12)), Window(time(10), time(13))], date(2026, 6, 1), 300),
        ({"opens_at": 20, "closes_at": 2}, [Window(time(1), time(21))], date(2026, 6, 1), 120),
    ],
)
def test_the_promise_is_a_slot_in_each_loop_on_air(face, windows, start, plays):
    reservation = Reservation(
        face=Face(**{"kind": "digital", "slots": 6} | face),
        start=start,
        end=start,
        slots=1,
        windows=[each.to_json() for each in windows],
    )
    assert Promise(reservation, reservation.face).between(date(2026, 1, 1), date(2026, 12, 31)) == plays


def test_catch_up_is_capped_and_owes_no_play_twice():
    line, creative = screen_line(-2, 5)
    play(line, creative, -2)
    play(line, creative, -1, 20)
    extras = [
        extra_plays(paces([line.flight]).values(), day(offset)).get(line.flight_id, 0)
        for offset in range(-1, 5)
    ]
    assert extras == [0, 15, 15, 10, 0, 0]


def test_missing_logs_are_not_missed_plays():
    line, creative = screen_line(-3, 5)
    play(line, creative, -3)
    pace = paces([line.flight])[line.flight_id]
    assert (pace.delivered, pace.due, pace.unreported) == (60, 60, 120)
    assert extra_plays(paces([line.flight]).values(), day(0)) == {}


def test_a_flight_that_has_ended_takes_nothing_from_today():
    line, creative = screen_line(-9, -1)
    play(line, creative, -1, 40)
    assert paces([line.flight])[line.flight_id].behind == 500
    assert extra_plays(paces([line.flight]).values(), day(0)) == {}


def test_days_before_going_live_are_not_missed():
    Installation(go_live=day(-1)).save()
    line, creative = screen_line(-30, 5)
    play(line, creative, -1)
    assert paces([line.flight])[line.flight_id].percent == 100
