from dataclasses import replace

import numpy as np
import pytest

from benchmarks.media.histories import fcc_orders, plain_faces, simulated
from waypost.errors import NotEnoughData
from waypost.learning.media import backtest, rules
from waypost.learning.media.cases import build_cases
from waypost.learning.media.causes import main_causes
from waypost.learning.media.ledger import Buyer, Ledger
from waypost.learning.media.market import Market
from waypost.learning.media.measures import rank_bookings
from waypost.learning.media.scoring import Model, Scorer
from waypost.learning.media.terms import TERMS, Situation, situations
from waypost.learning.media.training import FORMS, fitted


def test_the_split_is_by_time_and_divides_no_day(ledger, cases):
    split = backtest.split_by_time(ledger, cases)
    learning, tuning, test = ([ledger.day[case.row] for case in part] for part in vars(split).values())

    assert max(learning) < min(tuning) and max(tuning) < min(test)
    assert len(learning) + len(tuning) + len(test) == 500 and 100 <= len(test) < 110


def test_too_few_bookings_are_refused_and_one_days_are_not_backtested(ledger):
    with pytest.raises(NotEnoughData, match="at least 20 bookings"):
        backtest.train(ledger.only(slice(19)), "default")
    one_day = replace(ledger.only(slice(60)), day=np.zeros(60, int))

    assert backtest.train(one_day, "default").backtest.figures == {}
    with pytest.raises(NotEnoughData, match="too few days"):
        backtest.evaluate(one_day)


def test_the_default_finds_new_faces_where_nobody_books_twice():
    figures = backtest.train(simulated(40, 150, 700, loyalty=-20), "default").backtest.figures

    for rule in ("repeat", "popularity", "industry_popularity"):
        assert figures["default"]["hit_at_3"] > figures[rule]["hit_at_3"] + 0.05


def test_the_default_keeps_up_with_the_repeat_rule_on_the_fcc_orders(real_data):
    ledger = fcc_orders(real_data)
    split = backtest.split_by_time(ledger, build_cases(ledger))
    fit, _ = fitted(FORMS["default"], ledger, split.learning + split.tuning, epochs=2)

    rankers = {"default": [fit.ranker()], "repeat": [rules.repeat]}
    default, repeat = rank_bookings(ledger, [case.row for case in split.test], rankers).values()

    assert default.hits().mean() > repeat.hits().mean() - 0.01


def test_a_face_added_after_training_is_scored_by_its_area():
    areas = ["north", "south"] * 10
    buyers = [Buyer(str(number), areas[number % 2]) for number in range(100)]
    picks = np.random.default_rng(0).integers(10, size=100)
    rows = [(day, 2 * picks[day] + day % 2, day, day, day, 1) for day in range(100)]
    ledger = Ledger.of(plain_faces(areas), buyers, rows)
    trained = backtest.train(ledger, "default")
    grown = replace(ledger, faces=plain_faces([*areas, "north", "south"]))
    scorer = Scorer(Model(trained.arrays, trained.settings["words"]), grown.faces)

    scores = scorer.scores(Situation(Market(grown, 100), Buyer("newcomer", "south")))

    assert scores[21] > scores[0::2].max()


@pytest.mark.parametrize(("term", "cause"), [("own_area", "area"), ("industry_share", "industry")])
def test_the_cause_given_is_the_term_that_carried_the_score(term, cause, ledger, cases):
    model = fitted(FORMS["default"], ledger, cases[:50], epochs=0)[0].model()
    model.arrays["term_weights"][:] = 0
    model.arrays["term_weights"][0, list(TERMS).index(term)] = 5
    scorer, (_, situation) = Scorer(model, ledger.faces), next(situations(ledger, [499]))

    [found] = main_causes(situation, scorer, [scorer.scores(situation).argmax()])

    assert found.name == cause


def test_the_papers_form_points_to_the_past_face_with_the_most_activation(ledger, cases):
    scorer = Scorer(fitted(FORMS["paper"], ledger, cases, epochs=2)[0].model(), ledger.faces)
    busiest = max(cases, key=lambda case: len(case.history))
    _, situation = next(situations(ledger, [busiest.row]))
    best = scorer.scores(situation).argmax()
    pull = {
        past: abs(scorer.activation_weights(past)[0, best]) * situation.own[past]
        for past in situation.history
    }

    assert main_causes(situation, scorer, [best]) == [("interest", max(pull, key=pull.get))]
