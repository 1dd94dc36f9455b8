"""Lines that were stored with one total, before prices were frozen by the day."""

from collections import Counter
from dataclasses import replace
from datetime import time
from decimal import Decimal
from importlib import import_module

import pytest
from django.apps import apps

from billboards.delivery.postings import record_posting
from billboards.occupancy.windows import Window
from ooh_market.contracts import changes, holds, negotiation
from ooh_market.contracts.models import ContractLine
from ooh_market.fulfilment.tallies import sold_lines, tally
from ooh_market.pricing.models import Discount, Season
from tests.billboards.delivery.helpers import poster_line
from tests.factories import day, make_contract, make_face, make_screen
from tests.ooh_market.shopping import booked, plan_for
from waypost.core.money import round_money

pytestmark = pytest.mark.django_db
WINDOWS = [[], [Window(weekdays=(0, 1, 4))], [Window(time(22), time(3), (4, 5, 6)), Window(time(7), time(9))]]


def upgrade(**stored):
    ContractLine.objects.update(frozen={}, priced_by="term", **stored)
    import_module("ooh_market.migrations.0005_freeze_stored_prices").freeze_lines(apps, None)


@pytest.mark.parametrize("windows", WINDOWS)
@pytest.mark.parametrize("billed_through", [None, -200])
def test_a_screen_still_earns_its_price_evenly_by_the_play(windows, billed_through):
    screen = make_screen(timezone="America/Los_Angeles")
    terms = {"slots": 1, "price": Decimal("9876.54"), "windows": [each.to_json() for each in windows]}
    make_contract(
        screen, day(-300), day(-1), contract={"billed_through": billed_through and day(-200)}, **terms
    )
    upgrade()
    [line] = sold_lines()
    assert line.basis.agreed(line.start, line.end) == line.price
    for through in map(day, (-199, -150, -31, -1, 0)):
        [tallied] = tally([line], through)
        a_play = line.price / tallied.promise.between(line.start, day(9))
        plays = tallied.promised * 2 // 3
        played = replace(tallied, delivered=plays, delivered_by_day=Counter({through: plays}))
        assert (played.price, played.earned) == (
            round_money(a_play * tallied.promised),
            round_money(a_play * plays),
        )


def test_a_line_by_the_month_still_earns_the_average_of_its_days():
    line = poster_line(-100, None, price=3000, price_period="month")
    record_posting(line.flight, day(-20))
    upgrade()
    [tallied] = tally(list(sold_lines()), day(0))
    assert abs(tallied.earned - tallied.price * 21 / 101) < Decimal("0.01")


def test_only_a_line_that_never_ran_is_not_sold():
    changes.cancel(booked(make_face(rate=700), 1, 7), by=None)
    changes.cancel(ran := booked(make_face(rate=700), -7, 7), by=None)
    open_ended = booked(make_face(rate=700), -7, None)
    upgrade()
    assert {line.contract: line.basis.label for line in sold_lines()} == {
        ran: "$700.00",
        open_ended: "$700.00 / week",
    }


@pytest.mark.parametrize("windows", WINDOWS)
@pytest.mark.parametrize("is_season_older", [True, False])
def test_a_stored_line_is_extended_at_the_rate_that_it_was_sold_at(is_season_older, windows):
    peak = Season(name="Peak", first_day=day(1), last_day=day(9), percent=50)
    if is_season_older:
        peak.save()
    screen = make_screen(rate=1680, daypart_starts=[0, 6, 10, 20])
    contract, a_week = booked(screen, 1, 28, windows=windows), booked(screen, 50, 56, windows=windows)
    peak.save()
    before = contract.lines.get().price
    upgrade()
    changes.extend(contract, day(42), by=None)
    assert contract.lines.get().price == before + 2 * a_week.lines.get().price


def test_a_stored_hold_keeps_its_standing_discount_when_the_negotiated_one_changes():
    Discount.objects.create(name="Everyone", percent=20)
    holds.hold(plan := plan_for(make_face(rate=1000), 1, 7), by=None)
    negotiation.agree_discount(plan, Decimal(50), by=None)
    upgrade()
    negotiation.agree_discount(plan, Decimal(10), by=None)
    assert plan.lines.get().price == 720


def test_an_imported_price_is_extended_evenly_though_a_season_covers_part_of_it():
    Season.objects.create(name="Peak", first_day=day(1), last_day=day(16), percent=25)
    contract = make_contract(make_face(rate=1200), day(1), day(28), price=4800)
    upgrade(is_price_agreed=False)
    changes.extend(contract, day(42), by=None)
    assert contract.lines.get().price == 7200
