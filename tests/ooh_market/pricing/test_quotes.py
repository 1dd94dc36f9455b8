from datetime import date, time, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from billboards.inventory.models import Face
from billboards.occupancy.windows import Window
from ooh_market.pricing.models import Discount, Season
from ooh_market.pricing.quotes import PriceList, quote_faces
from ooh_market.pricing.rules import broken_rule, next_start
from tests.factories import day, make_advertiser

pytestmark = pytest.mark.django_db


def june(number):
    return date(2040, 6, number)


def price(first, last, *terms, **fields):
    return PriceList().quote(Face(**{"rate": Decimal(700)} | fields), first, last, *terms).price


@pytest.mark.parametrize(
    ("period", "first", "last", "expected"),
    [
        ("day", june(1), june(3), "2100"),
        ("week", june(1), june(10), "1000"),
        ("two_weeks", june(1), june(21), "1050"),
        ("four_weeks", june(1), june(14), "350"),
        ("year", date(2040, 2, 1), date(2042, 1, 31), "1400"),
        ("month", date(2040, 1, 15), date(2040, 2, 14), "700"),
        ("month", date(2040, 2, 1), date(2040, 3, 31), "1400"),
        ("month", june(1), june(10), "233.33"),
    ],
)
def test_a_rate_is_shared_out_over_the_days_of_its_period(period, first, last, expected):
    assert price(first, last, rate_period=period) == Decimal(expected)


def test_seasons_compound_and_touch_only_their_own_days_and_faces():
    Season.objects.create(name="Summer", first_day=june(1), last_day=june(7), percent=25)
    Season.objects.create(name="Fair", first_day=june(1), last_day=june(7), percent=3)
    Season.objects.create(name="Elsewhere", first_day=june(1), last_day=june(30), percent=50, area="Docks")
    Season.objects.create(name="Screens", first_day=june(1), last_day=june(30), percent=50, kind="digital")
    assert price(june(1), june(7)) == 700 * Decimal("1.2875")
    assert price(june(1), june(14)) == 700 * Decimal("2.2875")


def test_a_yearly_season_may_cross_new_year():
    Season.objects.create(
        name="Holidays",
        first_day=date(2020, 12, 30),
        last_day=date(2021, 1, 2),
        percent=100,
        repeats_yearly=True,
    )
    assert price(date(2040, 12, 29), date(2041, 1, 4)) == 1100


def test_the_best_standing_discount_compounds_with_a_negotiated_one():
    client, face = make_advertiser(), Face(rate=Decimal(700))
    Discount.objects.create(name="Long", percent=20, minimum_days=14)
    Discount.objects.create(name="Loyal", percent=10, advertiser=client)
    assert PriceList(make_advertiser()).quote(face, june(1), june(7)).price == 700
    assert PriceList(client).quote(face, june(1), june(7)).price == 630
    quote = PriceList(client, Decimal(50)).quote(face, june(1), june(14))
    assert (quote.list_price, quote.price) == (1400, 560)


def test_a_screen_is_priced_by_slots_and_by_the_dayparts_that_are_claimed():
    screen = {"kind": "digital", "slots": 6, "daypart_starts": [0, 6, 18]}
    assert price(june(1), june(7), 2, **screen) == 1400
    assert price(june(1), june(7), 1, [Window(time(19), time(20))], **screen) == 175


def test_no_rate_is_price_on_request_and_no_end_is_priced_by_the_period():
    assert price(june(1), june(7), rate=None) is None
    quote = PriceList().quote(Face(rate=Decimal(900), rate_period="month"), june(1), None)
    assert (quote.price, quote.price_period) == (900, "month")


@given(st.integers(1, 10**7), st.integers(1, 60), st.integers(1, 60))
def test_a_term_costs_what_its_two_parts_do_to_the_cent(cents, head, tail):
    rate, split = Decimal(cents) / 100, june(1) + timedelta(head)
    last = split + timedelta(tail - 1)
    parts = price(june(1), split - timedelta(1), rate=rate) + price(split, last, rate=rate)
    assert abs(price(june(1), last, rate=rate) - parts) <= Decimal("0.01")


@pytest.mark.parametrize(
    ("fields", "first", "last", "cause"),
    [
        ({"lead_days": 7}, 6, 30, "7 days’ notice"),
        ({"minimum_days": 14}, 1, 13, "at least 14 days"),
        ({"posting_cycle_days": 14, "posting_cycle_start": day(-3)}, 10, 30, "every 14 days"),
        ({"is_for_sale": False}, 1, 30, "not for sale"),
        ({}, -1, 30, "has passed"),
    ],
)
def test_a_broken_rule_is_named(fields, first, last, cause):
    assert cause in broken_rule(Face(**fields), day(first), day(last))


@given(st.integers(0, 20), st.integers(1, 28), st.integers(-50, 50), st.integers(-5, 40))
def test_the_next_start_is_the_first_that_the_rules_allow(lead, cycle, anchor, wanted):
    face = Face(lead_days=lead, posting_cycle_days=cycle, posting_cycle_start=day(anchor))
    allowed = next(each for each in range(wanted, 99) if each >= lead and (each - anchor) % cycle == 0)
    assert next_start(face, day(wanted)) == day(allowed)
    assert bool(broken_rule(face, day(wanted), None)) == (wanted != allowed)


def test_quoting_many_faces_takes_no_query_for_each(django_assert_max_num_queries):
    faces = [Face(pk=number, rate=Decimal(number), lead_days=number) for number in range(300)]
    with django_assert_max_num_queries(4):
        quotes = quote_faces(faces, day(10), day(23))
    assert (quotes[10].price, quotes[10].is_allowed, quotes[11].is_allowed) == (20, True, False)
