"""What a booking is allowed to know, and what it is set against."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.media.histories import plain_faces, simulated
from waypost.learning.media import rules
from waypost.learning.media.cases import build_cases, draw_negatives
from waypost.learning.media.ledger import Buyer, Ledger
from waypost.learning.media.market import Market
from waypost.learning.media.measures import rank_bookings
from waypost.learning.media.terms import ROWS, Situation

BUYERS = [Buyer("cafe", "coffee"), Buyer("roaster", "coffee"), Buyer("bank", "finance")]
CAFE, ROASTER, BANK = range(3)


def history(faces, *bookings):
    """Bookings are (buyer, face, start, end)."""
    rows = [(buyer, face, start, start, end, 1) for buyer, face, start, end in bookings]
    return Ledger.of(plain_faces([""] * faces), BUYERS, rows)


def drawn(case, sampler):
    return set(draw_negatives(case, sampler, 50, np.random.default_rng(0)).ravel())


def test_ns_leaves_out_the_industrys_faces_and_those_occupied_in_the_term():
    ledger = history(
        6, (ROASTER, 0, 1, 2), (CAFE, 1, 1, 2), (BANK, 2, 1, 30), (BANK, 3, 1, 9), (CAFE, 4, 10, 20)
    )
    case = build_cases(ledger)[-1]

    assert drawn(case, "ns") == {3, 5} and not case.fell_back
    assert drawn(case, "rs") == {0, 2, 3, 5}


def test_an_empty_pool_falls_back_to_the_free_faces():
    case = build_cases(history(3, (ROASTER, 0, 1, 2), (BANK, 1, 1, 30), (CAFE, 2, 10, 20)))[-1]

    assert drawn(case, "ns") == {0} and case.fell_back


def test_history_that_overlaps_on_a_face_masks_nothing():
    ledger = history(3, (BANK, 0, 1, 30), (ROASTER, 0, 2, 30), (BANK, 1, 1, 30), (CAFE, 2, 10, 20))

    assert ledger.free_for(3).tolist() == [True, False, True]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 40), st.integers(0, 9)), min_size=1, max_size=25))
def test_a_face_is_free_when_no_day_of_the_term_is_full(wishes):
    faces, taken, rows = plain_faces([""] * 4), np.zeros((4, 50), int), []
    faces.slots[:] = [1, 1, 2, 3]
    expected = []
    for day, (face, start, length) in enumerate(wishes):
        free = taken[:, start : start + length + 1].max(axis=1) < faces.slots
        if free[face]:
            taken[face, start : start + length + 1] += 1
            rows.append((CAFE, face, day, start, start + length, 1))
            expected.append(free.tolist())
    ledger = Ledger.of(faces, BUYERS, rows)

    assert [ledger.free_for(row).tolist() for row in range(len(ledger))] == expected


def test_no_term_sees_the_day_itself_or_a_later_one(ledger):
    day, buyer = ledger.day[300], ledger.buyers[ledger.buyer[300]]
    past = ledger.only(ledger.day < day)

    np.testing.assert_array_equal(
        Situation(Market(ledger, day), buyer).terms, Situation(Market(past, day), buyer).terms
    )


def test_in_a_large_market_the_rivals_stand_for_every_free_face():
    ledger = simulated(faces=300, buyers=20, bookings=60)

    for case in build_cases(ledger):
        free = ledger.free_for(case.row)
        assert round(case.stands_for.sum()) == free.sum()
        assert free[case.choices].all() and len(set(case.choices)) == 65


def test_the_repeat_rule_takes_the_latest_own_face_then_the_industrys_then_the_popular():
    ledger = history(
        5, (CAFE, 3, 1, 1), (CAFE, 3, 2, 2), (CAFE, 4, 3, 3), (ROASTER, 2, 1, 1), (BANK, 1, 1, 1)
    )

    assert rules.repeat(Situation(Market(ledger, 9), BUYERS[CAFE])).tolist() == [0, 1, 2, 3, 4]


def test_ties_and_undefined_scores_count_against_a_ranker():
    rankers = {"flat": [lambda _: np.zeros(5)], "broken": [lambda _: np.full(5, np.nan)]}

    outcomes = rank_bookings(history(5, (CAFE, 0, 1, 1)), [0], rankers)

    assert [outcome.rank.item() for outcome in outcomes.values()] == [5, 5]


def test_cf_if_offers_what_buyers_of_the_same_faces_took():
    ledger = history(
        4, (ROASTER, 0, 1, 1), (ROASTER, 1, 2, 2), (BANK, 2, 1, 1), (BANK, 2, 2, 2), (CAFE, 0, 3, 3)
    )

    scores = rules.fit_cf_if(ledger, factors=2, ridge=1.0)(Situation(Market(ledger, 9), BUYERS[CAFE]))

    assert scores[1] > max(scores[2:])


def test_a_newcomer_is_offered_what_its_namesakes_booked_and_a_common_word_says_little():
    names = [f"Smith Dental {town} Ltd" for town in ("Leeds", "York")] + [f"Shop {n} Ltd" for n in range(30)]
    buyers = [Buyer(str(row), name=name) for row, name in enumerate(names)]
    rows = [(row, 0 if row < 2 else 1 + row % 3, row, row, row, 1) for row in range(len(names))]
    market = Market(Ledger.of(plain_faces([""] * 4), buyers, rows), 99)

    def lift(key, name):
        return Situation(market, Buyer(key, name=name)).terms[ROWS["namesakes_lift"]]

    assert lift("new", "SMITH dental, Hull").nonzero()[0].tolist() == [0]
    assert np.ptp(lift("new", "Jones Ltd")) < 0.2
    assert not lift("new", "Jones 7").any()
    assert not lift("0", "Leeds").any()  # it is not its own namesake


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 4)), min_size=1, max_size=15))
def test_the_walk_agrees_with_dense_products(bookings):
    ledger = history(5, *((buyer, face, day, day) for day, (buyer, face) in enumerate(bookings)))
    counts = np.zeros((3, 5))
    np.add.at(counts, (ledger.buyer, ledger.face), 1)
    links = counts > 0
    likeness = links @ np.sqrt(counts[CAFE] / np.maximum(links.sum(0), 1)) / np.maximum(links.sum(1), 1)
    walk = (likeness[1:] @ links[1:]) * ~links[CAFE]

    found = Situation(Market(ledger, 99), BUYERS[CAFE]).terms[ROWS["booked_together"]]

    np.testing.assert_allclose(found, np.sqrt(walk / (walk.sum() + 0.05)), atol=1e-6)
