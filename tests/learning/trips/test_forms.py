import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from waypost.learning.trips.default import DefaultRanker
from waypost.learning.trips.features import CATEGORY, Features, TripFacts
from waypost.learning.trips.model import TripModel
from waypost.learning.trips.pairs import PairCounts
from waypost.learning.trips.paper import PaperRanker
from waypost.learning.trips.settings import EVERYONE, Settings
from waypost.learning.trips.signals import Context, Signal, best, group_of, lessons

NOBODY = Context([], 0, 0)


def catalogue(ids=range(100)):
    return Features([TripFacts(n, f"kind {n % 10}", f"land {n % 7}", "", 3 + n, 10 + n, 20 + n) for n in ids])


def category_q(ranker, q, trip):
    return q[ranker.features.columns[trip, CATEGORY] - ranker.features.trip_count]


@pytest.mark.parametrize(("clicks", "value"), [(1, 0.100), (2, 0.190), (5, 0.410), (7, 0.522)])
def test_table_2_is_the_update_after_so_many_clicks(clicks, value):
    paper = PaperRanker(catalogue(), alpha=0.1, gamma=0)
    q = paper.visitor_q([Signal(0, 0, shown=[0, 1])] * clicks)
    assert round(category_q(paper, q, 0), 3) == value


def test_table_2_gives_a_thousandth_to_what_was_not_shown():
    paper = PaperRanker(catalogue(), alpha=0.1, gamma=0)
    q = paper.visitor_q([Signal(0, 0, shown=[0, 1, 2, 3, 4])])
    assert category_q(paper, q, 9) == pytest.approx(0.001)
    assert category_q(paper, q, 1) == pytest.approx(0.1 * -1 / 5)


def test_equation_1_discounts_the_best_value_of_the_same_feature():
    paper = PaperRanker(catalogue())
    q = paper.visitor_q([Signal(0, 0, shown=[0, 1]), Signal(1, 1, shown=[0, 1])])
    assert category_q(paper, q, 1) == pytest.approx(-0.1 + 0.2 * (1 + 0.8 * 0.2 + 0.1))


def test_the_paper_ranks_the_list_by_group_and_a_first_box_at_random():
    paper, group = PaperRanker(catalogue()), group_of(30, "female")
    paper.learn(Signal(42, 0, group), [])
    assert paper.scores(Context([], group, 0)).main[42] == pytest.approx(0.2)
    assert not paper.scores(NOBODY).main.any()
    boxes = [best(paper.scores(Context([], group, 0, seed)).box, 5).tolist() for seed in (1, 2)]
    assert boxes[0] != boxes[1]


def test_the_papers_weights_move_to_the_feature_that_explains_clicks():
    paper = PaperRanker(catalogue())
    random = np.random.default_rng(0)
    log = [(n, Signal(int(10 * tens + n % 10), 0)) for n in range(60) for tens in random.permutation(10)[:4]]
    for lesson in lessons(log):
        paper.learn(*lesson)
    assert paper.weights.argmax() == CATEGORY - 1
    assert paper.weights.sum() == pytest.approx(1)


def test_q_is_clicks_over_those_expected_at_the_position():
    ranker = DefaultRanker(catalogue())
    ranker.learn(Signal(1, 0, shown=[0, 1]), [])
    expected = 2**-0.7 / (1 + 2**-0.7)
    q = np.exp(ranker.log_q(NOBODY)[1][EVERYONE])
    assert q[:3] == pytest.approx([2 / (1 - expected + 2), (1 + 2) / (expected + 2), 1])


def test_equal_clicks_say_more_for_the_trip_that_was_shown_lower():
    model = TripModel(catalogue(), "default")
    model.learn((Signal(trip, 0, shown=list(range(10))), []) for trip in [0, 9] * 10)
    assert model.appeal[9] > 2 * model.appeal[0]


def test_a_trip_clicked_before_is_not_blamed_for_being_passed_over():
    ranker = DefaultRanker(catalogue())
    ranker.learn(Signal(1, 1, shown=[0, 1]), [Signal(0, 0)])
    assert ranker.exposure[0, :2].tolist() == [0, 1]


def test_a_trip_without_clicks_gets_its_chance():
    ranker = DefaultRanker(catalogue())
    for trip in list(range(99)) * 10:
        ranker.learn(Signal(trip, 0, shown=[trip, (trip + 1) % 99]), [])
    boxes = [best(ranker.scores(Context([], 0, 0, seed)).box, 5) for seed in range(100)]
    assert sum(99 in box for box in boxes) > 10


def test_a_wish_counts_for_more_than_a_click_and_a_dislike_against():
    ranker = DefaultRanker(catalogue(), Settings(noise=0))

    def score_of_its_like(reward):
        scores = ranker.scores(Context([Signal(0, 0, reward=reward)], 0, 0)).box
        return scores[50] - scores[51]

    assert score_of_its_like(2) > score_of_its_like(1) > 0 > score_of_its_like(-1)


def test_one_visitor_teaches_a_trip_once_and_fifty_trips_a_month():
    model = TripModel(catalogue(), "default")
    model.learn(
        lessons(("keen", Signal(trip, time)) for time, trip in enumerate([0] * 30 + list(range(100))))
    )
    assert model.popularity[0] == 1
    assert model.popularity.sum() == 50


@pytest.mark.parametrize("variant", ["default", "paper"])
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 19)), max_size=30), st.integers(0, 30))
def test_stopping_and_restoring_changes_nothing(variant, clicks, stop):
    features = catalogue(range(20))
    log = list(lessons((who, Signal(trip, time, who)) for time, (who, trip) in enumerate(clicks)))
    whole, first, second = (TripModel(features, variant) for _ in range(3))
    whole.learn(log)
    first.learn(log[:stop])
    second.restore(first.arrays(), features.labels)
    second.learn(log[stop:])
    for name, array in whole.arrays().items():
        np.testing.assert_allclose(second.arrays()[name], array, err_msg=name)


def test_what_was_learned_follows_its_trip_when_the_catalogue_changes():
    before, after = TripModel(catalogue([1, 2, 3]), "default"), TripModel(catalogue([2, 3, 4]), "default")
    before.learn(lessons(("one", Signal(place, place)) for place in range(3)))
    after.restore(before.arrays(), before.features.labels)
    assert after.popularity.tolist() == [1, 1, 0]
    assert after.default.followers.row(0, 3).tolist() == [0, 1, 0]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(1, 4))))
def test_pair_counts_agree_with_a_dense_table(additions):
    pairs, dense = PairCounts(6), np.zeros((6, 6))
    for row, trip, amount in additions:
        pairs.add(row, trip, amount)
        dense[row, trip] += amount
    assert pairs.blend([1, 4], [0.5, 2], 6).tolist() == (0.5 * dense[1] + 2 * dense[4]).tolist()
    assert pairs.count(2, 3) == dense[2, 3]
    assert pairs.to_array().shape[1] == np.count_nonzero(dense)


@given(st.integers(0, 1000), st.integers(1, 30))
def test_best_agrees_with_a_full_sort(seed, count):
    scores = np.random.default_rng(seed).choice([-np.inf, *range(50)], seed)
    ordered = [place for place in np.argsort(-scores, kind="stable") if scores[place] > -np.inf]
    assert best(scores, count).tolist() == ordered[:count]
