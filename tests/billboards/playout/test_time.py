"""Windows, zones and clock changes, as a screen plays them."""

from datetime import UTC, date, datetime, time, timedelta

import pytest

from billboards.occupancy.windows import Window
from tests.billboards.support import decide, sell
from tests.factories import make_screen

SECOND = timedelta(seconds=1)


@pytest.fixture(autouse=True)
def _new_year_2026(db, monkeypatch):
    monkeypatch.setattr("django.utils.timezone.now", lambda: datetime(2026, 1, 1, tzinfo=UTC))


def starts(zone, window, first, last=None):
    """When a one-slot flight's plays start on a 60 s loop, in local time."""
    face = make_screen(timezone=zone)
    flight = sell(face, start=first, end=last or first, windows=[window.to_json()])
    span = (
        datetime.combine(each, time(0), UTC)
        for each in (first - timedelta(1), (last or first) + timedelta(3))
    )
    return [spot.start.astimezone(face.zone) for spot in decide(face, *span) if spot.flight_id == flight.pk]


def test_a_window_past_midnight_belongs_to_the_day_on_which_it_opens():
    plays = starts("UTC", Window(time(16), time(1), (4,)), date(2026, 8, 14), date(2026, 8, 16))
    assert (len(plays), f"{plays[0]:%a %H:%M}", f"{plays[-1]:%a %H:%M}") == (540, "Fri 16:00", "Sat 00:59")


def test_midnight_to_midnight_is_one_whole_day():
    plays = starts("America/Sao_Paulo", Window(), date(2026, 8, 14))
    assert (len(plays), {each.day for each in plays}) == (1440, {14})


@pytest.mark.parametrize(("night", "loops"), [(date(2026, 3, 28), 420), (date(2026, 10, 24), 540)])
def test_a_night_on_which_the_clocks_change(night, loops):
    assert len(starts("Europe/London", Window(time(22), time(6)), night)) == loops


def test_a_window_in_the_skipped_hour_is_back_the_next_day():
    plays = starts("Europe/London", Window(time(1, 15), time(1, 45)), date(2026, 3, 29), date(2026, 3, 30))
    assert (len(plays), f"{plays[0]:%d %H:%M}") == (30, "30 01:15")


@pytest.mark.parametrize(("when", "hours"), [(date(2026, 7, 1), (10, 21)), (date(2026, 1, 15), (11, 22))])
def test_windows_follow_the_screens_clock(when, hours):
    plays = starts("Europe/Vienna", Window(time(12), time(0)), when)
    assert (plays[0].astimezone(UTC).hour, plays[-1].astimezone(UTC).hour) == hours


def test_a_player_that_starts_inside_a_window_plays_at_once():
    face, day = make_screen(), date(2026, 8, 14)
    flight = sell(face, 6, start=day, windows=[Window(time(17, 16), time(18)).to_json()])
    moment = datetime.combine(day, time(17, 30, 4), UTC)
    [spot] = decide(face, moment, moment + SECOND)
    assert (spot.flight_id, spot.start, spot.end) == (flight.pk, moment - 4 * SECOND, moment + 6 * SECOND)
