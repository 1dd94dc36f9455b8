import numpy as np

from benchmarks.trips.ceilings import Informed
from benchmarks.trips.cities import read_city
from benchmarks.trips.simulated import generate_catalogue
from waypost.learning.trips.backtest import backtest, replay
from waypost.learning.trips.baselines import Popularity
from waypost.learning.trips.default import DefaultRanker
from waypost.learning.trips.features import CATEGORY
from waypost.learning.trips.signals import HISTORY, Context, Signal, best, lessons
from waypost.learning.trips.simulation import browse, draw_travellers


def test_a_click_is_predicted_before_it_is_learned_and_ties_count_against():
    log = list(lessons([("a", Signal(3, 0)), ("b", Signal(3, 1)), ("b", Signal(4, 2))]))
    assert replay(Popularity(10), log, range(3))[:, 1].tolist() == [10, 1, 9]


def test_too_few_clicks_give_no_figures():
    result = backtest(generate_catalogue(np.random.default_rng(0)), [(Signal(0, 0), [])])
    assert result.figures == {}
    assert "Too few" in result.method


def test_nearly_every_trip_stays_in_use_and_a_busy_site_still_follows_a_visitor():
    random = np.random.default_rng(0)
    features = generate_catalogue(random)
    ranker = DefaultRanker(features)
    pages = list(browse(ranker, draw_travellers(features, 400, random), 2000, random))
    assert len({trip for page in pages[1000:] for trip in page.lists[1]}) >= 90
    categories = features.columns[:, CATEGORY]
    for category in set(categories):
        clicked = np.flatnonzero(categories == category)[:3]
        scores = ranker.scores(Context([Signal(trip, 0) for trip in clicked], 0, 0)).box
        scores[clicked] = -np.inf
        assert np.count_nonzero(categories[best(scores, 5)] == category) >= 2


def test_a_traveller_may_click_more_trips_than_are_remembered():
    random = np.random.default_rng(0)
    features = generate_catalogue(random, 300)
    pages = browse(DefaultRanker(features), draw_travellers(features, 1, random), 300, random)
    clicked = [trip for page in pages for trips in page.clicked for trip in trips]
    assert len(clicked) == len(set(clicked)) > HISTORY + 1


def test_the_informed_ranker_reads_a_click_as_for_and_a_pass_as_against():
    random = np.random.default_rng(0)
    features = generate_catalogue(random)
    travellers = draw_travellers(features, 100, random)
    ranker, group = Informed(features, travellers, infers=True), int(travellers.groups[0])
    unlike = int((features.columns != features.columns[0]).all(axis=1).argmax())
    before, after = (
        ranker.scores(Context(history, group, 0)).box for history in ([], [Signal(0, 0, shown=[unlike, 0])])
    )
    assert after[0] > before[0]
    assert after[unlike] < before[unlike]


def test_the_default_form_leads_in_osaka(real_data):
    figures = backtest(*read_city(real_data / "tourism", "Osak")).figures
    hits = [figures[form]["hit_at_5"] for form in ("default", "item_knn", "popularity", "random")]
    assert hits == sorted(hits, reverse=True)
    assert figures["default"]["f1"] > figures["before_learning"]["f1"]
