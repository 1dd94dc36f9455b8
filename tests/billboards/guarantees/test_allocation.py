"""The flows, beside a plain linear programme over every cell."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog

from billboards.guarantees.allocation import Headroom, allocate, shortfall, with_cushion
from billboards.guarantees.flows import Demand, Supply

SHAPE = 3, 4, 24
TODAY = np.arange(4) == np.zeros((3, 1))


def market(seed):
    random = np.random.default_rng(seed)
    audience = random.integers(0, 900, SHAPE) * (random.random(SHAPE) < 0.3)
    supply = Supply(audience.astype(float), random.choice([0, 0.5, 1], (3, 4, 1)) * np.ones(SHAPE))
    demands, rivalry = [], random.choice([0.25, 1], (3, 4, 1)) * np.ones(SHAPE)
    for _ in range(6):
        last = random.integers(4)
        may = (random.random((3, 1, 1)) < 0.8) & (np.arange(4)[:, None] <= last) & (random.random(24) < 0.7)
        cells = np.flatnonzero(may)
        goal = random.uniform(0.05, 0.25) * audience.ravel()[cells].sum()
        demands.append(Demand(goal, cells, random.choice([1 / 6, 1 / 3], len(cells)), last))
        if random.random() < 0.6:
            demands[-1] = replace(demands[-1], group=1, together=rivalry.ravel()[cells])
    return supply, demands


def best(supply, demands, trust):
    cells = np.concatenate([each.cells for each in demands])
    owner = np.repeat(range(len(demands)), [len(each.cells) for each in demands])
    worth = trust * supply.audience.ravel()[cells]
    rows = [
        cells == np.arange(supply.free.size)[:, None],
        worth * (owner == np.arange(len(demands))[:, None]),
    ]
    most = [*supply.free.ravel(), *(each.impressions for each in demands)]
    grouped, room = np.array([each.group == 1 for each in demands]), np.ones(supply.free.size)
    for each in demands:
        room[each.cells] = np.minimum(room[each.cells], each.together)
    rows, most = [*rows, rows[0] * grouped[owner]], [*most, *room]
    bounds = [(0, share) for each in demands for share in each.most]
    return -linprog(-worth, np.vstack(rows), most, bounds=bounds).fun


@pytest.mark.parametrize("seed", range(12))
def test_offers_and_plans_are_the_optimum_and_keep_every_limit(seed):
    supply, demands = market(seed)
    optimum, wanted = best(supply, demands, 0.9), sum(each.impressions for each in demands)
    assert shortfall(supply, demands, 0.9).impressions == pytest.approx(wanted - optimum, abs=0.01)

    *others, last = demands
    greedy = replace(last, impressions=1e9)
    extra = best(supply, [*others, greedy], 0.9) - best(supply, others, 0.9)
    assert Headroom(supply, others, last).most(0.9) == pytest.approx(extra, abs=0.01)

    shares, placed = allocate(supply, demands, TODAY, 0.9)
    used = np.zeros(supply.free.size)
    for demand, share, its_total in zip(demands, shares, placed, strict=True):
        assert (share >= 0).all()
        assert (share <= demand.most + 1e-6).all()
        assert 0.9 * share @ supply.audience.ravel()[demand.cells] == pytest.approx(its_total, abs=0.01)
        assert its_total <= demand.impressions + 0.01
        used[demand.cells] += share
    assert (used <= supply.free.ravel() + 1e-6).all()
    assert placed.sum() == pytest.approx(optimum, abs=0.05)


def test_where_not_all_fit_the_one_that_ends_first_is_served():
    supply, places = Supply(np.full(SHAPE, 10.0), np.full(SHAPE, 0.25)), np.arange(288).reshape(SHAPE)
    long, short = (places[:, :days].ravel() for days in (4, 2))
    demands = [Demand(600, long, np.ones(288), 3), Demand(300, short, np.ones(144), 1)]
    assert allocate(supply, demands, TODAY, 1).placed == pytest.approx([420, 300], abs=0.01)


def test_todays_idle_time_goes_to_a_campaign_that_a_fall_in_audiences_would_leave_short():
    """By the forecast, one screen has room for both. Only the second can use the other screen."""
    supply, places = Supply(np.full(SHAPE, 10.0), np.ones(SHAPE)), np.arange(288).reshape(SHAPE)
    bound, free = places[0].ravel(), places[:2, 1:].ravel()
    demands = [Demand(300, bound, np.ones(96), 9), Demand(1250, free, np.ones(144), 8)]
    shares, placed = allocate(supply, demands, TODAY, 1)
    assert placed == pytest.approx([300, 1250], abs=0.01)
    assert 10 * shares[0][:24].sum() == pytest.approx(240, abs=0.01)


def test_only_the_last_day_has_a_cushion_and_it_is_bounded():
    assert with_cushion(50, 1000, 50, days_left=1) == 50
    assert with_cushion(20, 1000, 20, days_left=0) == 26
    assert with_cushion(500, 1000, 500, days_left=0) == 510
    assert with_cushion(-5, 1000, 0, days_left=0) == -5
