from dataclasses import replace

import numpy as np
import pytest

from benchmarks.advice.following import MOVED_IN, earned, follow
from benchmarks.advice.market import Shape, Trading, World, day_of
from waypost.learning.yields import chances
from waypost.learning.yields.advice import TRIAL, Move, advise
from waypost.learning.yields.books import Books, Sales
from waypost.learning.yields.signs import Estate, Reading

MOVES = {Move.RAISE, Move.CUT}


@pytest.fixture(scope="module")
def world():
    return World(Shape(faces=300), seed=0)


@pytest.fixture(scope="module")
def right(world):
    return world.card(0.08, 0.14, 0.12)


@pytest.fixture(scope="module")
def history(world, right):
    return Trading(world, right).until(MOVED_IN).history(imported_before=0)


def test_good_faces_being_dearer_shows_no_response_so_only_a_trial_is_suggested(history):
    advice = advise(history)

    assert np.corrcoef(history.rates[-1, :, 0], advice.occupancy)[0, 1] > 0
    assert not advice.response.is_known and not MOVES & set(advice.move.flat)
    assert set(advice.rate.flat) == {1 - TRIAL, 1, 1 + TRIAL}
    assert 0.35 < (advice.move[:, -1] > 0).mean() < 0.6
    assert not advise(history, is_tried=np.ones((300, 6), bool)).move.any()


def test_cuts_after_a_bad_run_are_not_credited_with_the_recovery(history):
    """These cuts are on paper only: the buyers of this history never met them."""
    books, rates = Books(history), history.rates.copy()
    rates[24:, books.sold[:, 18:24].mean(axis=1) < 0.6] *= 0.8

    response = advise(replace(history, rates=rates)).response

    assert response.faces > 50 and abs(response.elasticity.value) < 2.5 * response.elasticity.error


def test_a_rise_on_the_whole_card_teaches_nothing(history):
    rates = history.rates.copy()
    rates[24:] *= 1.2

    assert advise(replace(history, rates=rates)).response.faces == 0


def test_the_chance_beats_past_occupancy_and_falls_as_the_month_nears(history):
    advice = advise(history)

    assert advice.backtest.error + advice.backtest.margin < advice.backtest.occupancy_error
    assert all(abs(band.said - band.sold) < 0.1 for band in advice.backtest.bands if band.cases > 300)
    near, far = (np.average(advice.chance[:, lead], weights=advice.unsold[:, lead]) for lead in (0, 5))
    assert near < far - 0.15
    assert (advice.lowest <= advice.rate).all() and (advice.lowest >= advice.rate / 2).all()


def test_undated_history_still_knows_that_late_time_sells_less(world, right, history):
    undated = Trading(world, right).until(MOVED_IN).history(imported_before=MOVED_IN)

    known, assumed = (
        np.average(each.chance[:, 0], weights=each.unsold[:, 0]) for each in map(advise, (history, undated))
    )

    assert assumed == pytest.approx(known, abs=0.12)


def test_an_estimate_that_loses_is_not_served(history, monkeypatch):
    monkeypatch.setattr(chances, "fit", lambda cases: np.ones(cases.terms.shape[1]))

    advice = advise(history)

    assert not advice.backtest.is_no_worse
    assert (advice.chance == advice.occupancy[:, None]).all()


def test_a_reading_knows_nothing_that_was_booked_after_it(history):
    books = Books(history)
    earlier = Sales(*(column[history.sales.booked <= books.days[24]] for column in history.sales))

    with_future, without = (
        Reading(Estate(each), 24).terms for each in (books, Books(replace(history, sales=earlier)))
    )

    np.testing.assert_allclose(with_future, without, atol=1e-6)


def test_two_months_are_too_few(world, right):
    history = Trading(world, right).until(10).history(0)

    assert history.today == day_of(10) and advise(history) is None


def test_following_the_advice_mends_a_wrong_card(world, right):
    errors = np.random.default_rng(0).normal(0, 0.35, 300)
    card = right * np.exp(errors)[:, None]

    followed, given = follow(world, card)

    assert np.corrcoef(errors, given[0].rate[:, -1])[0, 1] < -0.6
    assert given[-1].response.is_measured
    assert followed > 1.06 * earned(Trading(world, card))
