import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from waypost.learning.trips.crowd import is_crowds_turn
from waypost.learning.trips.default import DefaultRanker
from waypost.learning.trips.features import CATEGORY, Features, TripFacts
from waypost.learning.trips.model import TripModel
from waypost.learning.trips.pairs import PairCounts
from waypost.learning.trips.paper import PaperRanker
from waypost.learning.trips.settings import AFTER_LAST, EVERYONE, OWN, SHIPPED, WITH_RECENT, Settings
from waypost.learning.trips.signals import Context, Signal, best, group_of, is_weights_turn, lessons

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
    assert q[:3] == pytest.approx([8 / (1 - expected + 8), (1 + 8) / (expected + 8), 1])


def test_equal_clicks_say_more_for_the_trip_that_was_shown_lower():
    model = TripModel(catalogue(), "default")
    model.learn((Signal(trip, 0, shown=list(range(10))), []) for trip in [0, 9] * 40)
    assert model.appeal[9] > 2 * model.appeal[0]


def test_a_trip_clicked_before_is_not_blamed_for_being_passed_over():
    ranker = DefaultRanker(catalogue())
    ranker.learn(Signal(1, 1, shown=[0, 1]), [Signal(0, 0)])
    assert ranker.crowd.exposure[0, :2].tolist() == [0, 1]


def test_a_visitors_tables_agree_with_plain_sums():
    features = catalogue()
    ranker = DefaultRanker(features)
    for lesson in lessons((who, Signal(trip, 0)) for who in range(3) for trip in (1, 2 + who, 7)):
        ranker.learn(*lesson)
    history = [
        Signal(1, 0, shown=[5, 1, 2]),
        Signal(2, 0, shown=[5, 1, 2]),
        Signal(9, 0, reward=-1),
        Signal(3, 0),
    ]
    q, usual = np.exp(ranker.log_q(Context(history, 0, 0))[1]), ranker.crowd.usual

    fade = SHIPPED.memory ** np.array([3, 2, 0])
    looks = fade[0] * SHIPPED.click_chance * np.array([1, 2, 3]) ** -0.7
    expected = features.by_column(np.append(looks, 1), [5, 1, 2, 9]) + usual
    assert q[OWN] == pytest.approx((features.by_column(fade, [1, 2, 3]) + 1) / (expected + 1))
    assert q[AFTER_LAST, 7] == pytest.approx((1 + 2) / (usual[7] + 2))
    recency = SHIPPED.recency ** np.array([2, 1, 0])
    assert q[WITH_RECENT, 7] == pytest.approx(
        (recency @ [3, 1, 1] + 2) / (usual[7] * (recency @ [6, 2, 2]) + 2)
    )


def test_passing_over_a_kind_of_trip_counts_against_it_and_most_at_the_top():
    ranker = DefaultRanker(catalogue())
    q = ranker.log_q(Context([Signal(2, 0, shown=[0, 1, 2])], 0, 0))[1][
        OWN, ranker.features.columns[:4, CATEGORY]
    ]
    assert q[0] < q[1] < q[3] == 0 < q[2]


def test_the_main_list_explores_kinds_of_trip_and_moves_on_from_those_opened():
    ranker = DefaultRanker(catalogue(), Settings(noise=0))
    pages = [ranker.scores(Context([Signal(0, 0)], 0, 1e6, seed)) for seed in range(120)]
    assert len({best(page.main, 1)[0] % 10 for page in pages}) == 10
    assert len({tuple(best(page.box, 5)) for page in pages}) == 1
    assert np.mean([0 in best(page.main, 10) for page in pages]) < 0.05


@pytest.mark.parametrize("start", [0, 3_000, 30_000, 1_000_000])
def test_counts_are_settled_and_weights_fitted_however_long_the_log(start):
    for is_turn, longest in ((is_crowds_turn, min(256, 1 + (start + 2000) / 50)), (is_weights_turn, 500)):
        turns = [count for count in range(start, start + 2000) if is_turn(count)]
        assert np.diff([start, *turns, start + 2000]).max() <= longest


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
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 19)), max_size=30), st.integers(105, 135))
@settings(max_examples=15, deadline=None)
def test_stopping_and_restoring_changes_nothing(variant, clicks, stop):
    features = catalogue(range(20))
    # Enough come first for the counts in use to lag the log.
    clicks = [(5 + number % 7, number % 20) for number in range(105)] + clicks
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
    assert after.default.trails.followers.blend([0], [1.0]).tolist() == [0, 1, 0]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(1, 4))))
def test_pair_counts_agree_with_a_dense_table(additions):
    pairs, dense = PairCounts(6, first_cell=20), np.zeros((6, 6))
    for row, trip, amount in additions:
        pairs.add([row], [trip], amount)
        dense[row, trip] += amount
    assert pairs.blend([1, 4], [0.5, 2]).tolist() == (0.5 * dense[1] + 2 * dense[4]).tolist()
    assert pairs.count(2, 3) == dense[2, 3]
    assert pairs.to_array().shape[1] == np.count_nonzero(dense)


@given(st.integers(0, 1000), st.integers(1, 30))
def test_best_agrees_with_a_full_sort(seed, count):
    scores = np.random.default_rng(seed).choice([-np.inf, *range(50)], seed)
    ordered = [place for place in np.argsort(-scores, kind="stable") if scores[place] > -np.inf]
    assert best(scores, count).tolist() == ordered[:count]


def test_opening_a_trip_from_a_list_of_its_own_kind_does_not_count_against_the_kind():
    ranker = DefaultRanker(catalogue())
    column = ranker.features.columns[0, CATEGORY]

    def taste(shown):
        return ranker.log_q(Context([Signal(0, 0, shown=shown)], 0, 0))[1][OWN, column]

    assert taste(list(range(0, 100, 10))) == taste(()) > 0.5


@given(st.integers(0, 1000), st.integers(1, 12), st.integers(1, 4))
@settings(max_examples=40, deadline=None)
def test_a_varied_list_is_full_and_passes_over_only_what_it_has_enough_of(seed, count, most):
    random = np.random.default_rng(seed)
    trips = [TripFacts(n, random.choice(["", "a", "b", "c"]), f"land {n % 2}") for n in range(30)]
    scores = np.where(random.random(30) < 0.3, -np.inf, random.random(30))
    allowed = []
    for place in best(scores, 30).tolist():
        kin = [each for each in allowed if trips[each].category == trips[place].category != ""]
        if len(kin) < most and sum(each % 2 == place % 2 for each in kin) < 2:
            allowed.append(place)
    chosen = DefaultRanker(Features(trips)).variety.pick(scores, count, most)
    assert chosen[: len(allowed)] == allowed[:count]
    assert len(set(chosen)) == len(chosen) == min(count, np.isfinite(scores).sum())


def test_luck_seldom_keeps_a_kind_that_was_opened_three_times_out_of_the_main_list():
    trips = [
        TripFacts(n, f"kind {n % 12}", f"land {n % 25}", "", 1 + n % 97, 10 + n % 41) for n in range(300)
    ]
    ranker, history = DefaultRanker(Features(trips)), [Signal(trip, 0) for trip in (0, 12, 24)]
    visitors = [Context(history, 0, 60, seed) for seed in range(200)]
    lists = [ranker.pick(ranker.scores(visitor).main, 10, visitor) for visitor in visitors]
    assert sum(all(trip % 12 for trip in main) for main in lists) <= 20
