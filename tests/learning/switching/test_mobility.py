from dataclasses import replace

import numpy as np
import pytest

from waypost.learning.switching.episodes import build_episodes, calibration, foresee, prediction_figures
from waypost.learning.switching.game import Episode
from waypost.learning.switching.predictor_training import Settings, fit_predictor
from waypost.learning.switching.semi_markov import SemiMarkov, chance_of_passing, next_move, whereabouts
from waypost.learning.switching.sites import Cells
from waypost.learning.switching.stops import find_stops, infer_interests
from waypost.learning.switching.traffic import OFFLINE, OUTSIDE, Grid, Traffic

GRID = Grid(37.7, -122.52, 4, 40)
CELLS = Cells(np.array([10, 20, 30]))


def one_vehicle(times, points):
    return Traffic(GRID, np.zeros(len(times), int), np.array(times), np.array(points, complex), 1)


def shuttles(until=40_000, break_seconds=0):
    """Ten vehicles that drive up and down one road, with a fix a minute but for a break every hour."""
    vehicle, time = np.mgrid[:10, :until:60].reshape(2, -1)
    vehicle, time = (each[(time + 360 * vehicle) % 3600 >= break_seconds] for each in (vehicle, time))
    east = np.abs((time * (7 + vehicle / 3) + vehicle * 3100) % 38_000 - 19_000)
    return Traffic(GRID, vehicle, time, east + 100j, 10)


def test_equation_2_counts_where_and_when_each_stay_ends():
    moves = next_move(np.array([0, 0, 1, 0, 2, 2, 2, 0, 0, 1, 0, 0, 0, 0, 0, 1]), states=3, horizon=3)

    # Four stays in 0: two of two ticks to 1, one of a tick to 2, and one too long for the horizon.
    assert moves[:, 0].tolist() == [[0, 0, 0], [0, 0, 0.25], [0, 0.5, 0], [0, 0, 0]]
    assert moves[3, 2, 0] == 1


def test_equations_3_and_4_match_their_definitions():
    moves = next_move(np.random.default_rng(0).integers(3, size=300), states=3, horizon=4)
    within = moves.cumsum(axis=0)

    def g(i, j, time):
        stays = (i == j) * (1 - within[time, i].sum())
        others = [(k, t) for k in range(3) if k != i for t in range(1, time + 1)]
        return stays + sum((within[t, i, k] - within[t - 1, i, k]) * g(k, j, time - t) for k, t in others)

    expected = np.array([[[g(i, j, time) for j in range(3)] for i in range(3)] for time in range(5)])
    found = whereabouts(moves, np.arange(3))
    assert found == pytest.approx(expected, abs=1e-6)
    assert found.sum(axis=2) == pytest.approx(1)
    assert chance_of_passing(found)[0, 1] == pytest.approx(1 - np.prod(1 - expected[:, 0, 1]))


def test_the_truth_lies_between_fixes_and_a_long_gap_is_offline():
    traffic = one_vehicle([0, 60, 400, 460], [100, 1100, 1100, -50])

    assert traffic.cells_at(np.array([-30, 30, 60, 200, 460, 490]))[0].tolist() == [
        OFFLINE,
        1,
        2,
        OFFLINE,
        OUTSIDE,
        OFFLINE,
    ]


def test_a_jump_of_hundreds_of_kilometres_is_ignored():
    traffic = one_vehicle([0, 60, 120, 180], [100, 300_000, 200, 300])

    assert traffic.cells_at(np.arange(0, 181, 30))[0].tolist() == [0] * 7


@pytest.fixture(scope="module")
def models():
    ticks = np.arange(0, 28_000, 30)
    learned, _ = fit_predictor(shuttles(), ticks, CELLS, Settings(width=32, hidden=32, batch=256, steps=200))
    return learned, SemiMarkov.fit(shuttles(), ticks, CELLS.keys)


def test_neither_model_sees_a_fix_that_has_not_arrived(models):
    now = np.array([30_030])
    for model in models:
        with_future, _ = foresee(shuttles(), now, CELLS.keys, model)
        without, _ = foresee(shuttles(until=30_030), now, CELLS.keys, model)
        assert with_future.any()
        assert np.array_equal(with_future, without)


def test_the_learned_model_uses_the_heading_that_the_papers_cannot(models):
    learned, paper = (
        prediction_figures(build_episodes(shuttles(), np.array([28_500]), CELLS, each)) for each in models
    )

    assert learned["brier"] < 0.5 * paper["brier"]
    assert learned["predicted_per_pass"] == pytest.approx(1, abs=0.15)


def test_nothing_after_the_end_of_a_feed_is_seen(models):
    now = np.array([30_030])
    with_later, _ = foresee(shuttles(), now, CELLS.keys, models[0], 100)
    without, _ = foresee(shuttles(until=29_931), now, CELLS.keys, models[0], 100)
    assert with_later.any()
    assert np.array_equal(with_later, without)


def test_a_feed_that_ends_before_the_slice_is_not_taken_for_vehicles_that_have_parked():
    traffic, settings = (
        shuttles(break_seconds=600),
        Settings(width=32, hidden=32, batch=256, fewest_steps=600),
    )
    learned, _ = fit_predictor(traffic, np.arange(0, 28_000, 30), CELLS, settings)
    weights = learned.weights | {
        "numbers.weight": np.pad(learned.weights["numbers.weight"][:, :-1], [(0, 0), (0, 1)])
    }
    of_format_1 = replace(learned, weights=weights)

    for lag in (75, 150):
        aware, unaware = (
            prediction_figures(build_episodes(traffic, np.array([28_500]), CELLS, each, lag))
            for each in (learned, of_format_1)
        )
        assert aware["brier"] < 0.9 * unaware["brier"]
        assert [aware["predicted_per_pass"], unaware["predicted_per_pass"]] == pytest.approx([1, 1], abs=0.2)


def test_brier_score_and_calibration():
    episode = Episode(np.array([[[True, False, False, False]]]), np.array([[[0.5, 0.5, 0, 0]]]), np.zeros(0))

    assert prediction_figures([episode]) == {"brier": 0.125, "predicted_per_pass": 1}
    assert calibration([episode])[1] == {"cases": 2, "predicted": 0.5, "passed": 0.5}


def test_interests_come_from_repeated_stops_and_not_from_driving_past():
    stay, cafe, gym, shop = [0] * 10, 0, 1500, 3000
    minutes = [*stay, 750, gym, 2250, *[shop] * 10, 2250, gym, 750, *stay]
    traffic = one_vehicle(60 * np.arange(len(minutes)), minutes)

    vehicle, stops = find_stops(traffic, 60 * np.arange(len(minutes)))

    assert stops.real.tolist() == [cafe, shop, cafe]
    assert infer_interests(vehicle, stops, np.array([cafe + 40j, gym, shop]), np.arange(3)) == [(0, 0)]
