"""Forecasts, schedules, plans and reports agree on GRP and on the impressions to expect."""

from datetime import time

import pytest

from billboards.audience.export import forecast_rows
from billboards.audience.face_page import face_context
from billboards.audience.models import AudienceCount
from billboards.occupancy.windows import Window
from billboards.planning.timeline import timelines
from ooh_market.contracts.prices import estimate
from ooh_market.fulfilment.reports import delivery_report
from tests.billboards.support import HOUR, at, sell, set_clock
from tests.factories import day, make_screen

pytestmark = pytest.mark.django_db


def counted_screen(**fields):
    """60 people an hour before noon, and 600 after it: 7,920 a day."""
    face = make_screen(population=100_000, **fields)
    times = (at(-28) + hour * HOUR for hour in range(28 * 24))
    AudienceCount.objects.bulk_create(
        AudienceCount(face=face, time=each, count=60 if each.hour < 12 else 600) for each in times
    )
    return face


def estimated(flight):
    estimate(flight.line.contract, [flight.line])
    flight.line.save()
    return flight.line


@pytest.mark.parametrize(("formula", "points"), [("dwell", 7.92), ("spot", 1.32)])
def test_one_slot_has_the_same_grp_on_every_page(monkeypatch, formula, points):
    face = counted_screen(impression_formula=formula)
    line = estimated(sell(face, start=day(1), end=day(1)))
    [timeline], page = timelines([face], day(1), day(1)), face_context(face, day(1))
    exported = sum(row[3] for row in forecast_rows(day(1), day(1)))
    set_clock(monkeypatch, at(2))
    reported = delivery_report(line.contract).total.promised_grp
    found = [timeline.lines()[0].grp, page["grp"] / 7, page["impressions"] / 7000, exported, reported]
    assert found == pytest.approx([points] * 5, rel=1e-4)


@pytest.mark.parametrize("days", [2, 800])
def test_early_in_a_day_only_those_hours_audience_is_expected(monkeypatch, days):
    line = estimated(sell(counted_screen(), start=day(1), end=day(days)))
    for moment, people in ((at(1, 6), 360), (at(1, 12, 30), 1020), (at(2, 1), 7980)):
        set_clock(monkeypatch, moment)
        assert delivery_report(line.contract).total.promised_impressions == pytest.approx(people, rel=1e-4)


def test_a_window_is_expected_to_reach_its_own_hours_audience():
    windows = [Window(time(2), time(4)).to_json()]
    assert estimated(sell(counted_screen(), start=day(1), end=day(2), windows=windows)).impressions == 240
