from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from billboards.occupancy.windows import Window

LONDON, VIENNA = ZoneInfo("Europe/London"), ZoneInfo("Europe/Vienna")


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def test_a_friday_night_window_runs_into_saturday_and_not_out_of_thursday():
    spans = Window(time(16), time(1), (4,)).spans(UTC, date(2026, 8, 14), date(2026, 8, 20))
    assert list(spans) == [(utc(2026, 8, 14, 16), utc(2026, 8, 15, 1))]


def test_midnight_to_midnight_is_one_whole_day():
    day = date(2026, 8, 14)
    assert list(Window().spans(UTC, day, day)) == [(utc(2026, 8, 14), utc(2026, 8, 15))]


@pytest.mark.parametrize(("day", "minutes"), [(date(2026, 3, 28), 420), (date(2026, 10, 24), 540)])
def test_a_night_in_which_clocks_change_is_as_long_as_it_really_is(day, minutes):
    [(start, end)] = Window(time(22), time(6)).spans(LONDON, day, day)
    assert end - start == timedelta(minutes=minutes)


def test_a_window_in_the_skipped_hour_does_not_open():
    spans = Window(time(1, 15), time(1, 45)).spans(LONDON, date(2026, 3, 29), date(2026, 3, 30))
    assert list(spans) == [(utc(2026, 3, 30, 0, 15), utc(2026, 3, 30, 0, 45))]


@pytest.mark.parametrize(("day", "hours"), [(date(2026, 7, 1), (10, 22)), (date(2026, 1, 15), (11, 23))])
def test_a_window_follows_local_time_through_the_year(day, hours):
    [(start, end)] = Window(time(12), time(0)).spans(VIENNA, day, day)
    assert (start.hour, end.hour) == hours
