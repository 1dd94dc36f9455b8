"""Training, and a backtest by time: 70% to learn from, 10% to choose settings on, and 20% to score."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from waypost.errors import NotEnoughData
from waypost.learning.media.cases import FEWEST_TO_TRAIN, MOST_CASES, Case, build_cases
from waypost.learning.media.ledger import Ledger
from waypost.learning.media.measures import Outcomes, rank_bookings
from waypost.learning.media.paper_tables import paper_tables
from waypost.learning.media.rules import RULES, Ranker, fit_cf_if
from waypost.learning.media.training import FORMS, choose_epochs, fitted
from waypost.learning.results import Backtest, Progress, Trained, no_progress, paired_margin, part_of

FEWEST_TO_SCORE, MOST_TO_SCORE = 20, 1500
MOST_COMPARED = 6000
"""The comparison trains seven networks three times over, so each gets only the latest cases."""
UNTUNED_EPOCHS = 3
SEEDS, MOST_FOR_SEEDS = 3, 3000
"""Past so many cases, one seed is enough and three take minutes."""
CF_IF_SETTINGS = list(product((8, 32), (1.0, 30.0)))  # factors, ridge
TOO_LITTLE = Backtest({}, "There are too few bookings, on too few days, to hold some back for a test.")


@dataclass(frozen=True)
class Split:
    learning: list[Case]
    tuning: list[Case]
    test: list[Case]


def split_by_time(ledger: Ledger, cases: Sequence[Case]) -> Split | None:
    """No day is divided."""
    days = ledger.day[[case.row for case in cases]]
    first, second = np.searchsorted(days, days[[len(days) * 7 // 10, len(days) * 8 // 10]])
    if first == second:
        first = np.searchsorted(days, days[max(second - 1, 0)])
    split = Split(list(cases[:first]), list(cases[first:second]), list(cases[second:]))
    return split if len(split.learning) >= FEWEST_TO_TRAIN and len(split.test) >= FEWEST_TO_SCORE else None


def train(ledger: Ledger, variant: str, progress: Progress = no_progress) -> Trained:
    cases = _cases(ledger, MOST_CASES, progress)
    backtest, epochs = TOO_LITTLE, {variant: UNTUNED_EPOCHS}
    if split := split_by_time(ledger, cases):
        forms = list(dict.fromkeys([variant, "paper"]))
        rankers, epochs = _fit_forms(ledger, split, forms, 1, part_of(progress, 0.1, 0.75))
        backtest = _score(ledger, split, rankers)
    progress(0.8, "Training on every booking")
    fit, losses = fitted(FORMS[variant], ledger, cases, epochs[variant])
    model = fit.model()
    return Trained(model.arrays, {"words": model.words}, backtest, {"Training loss": losses})


def evaluate(ledger: Ledger, progress: Progress = no_progress) -> Backtest:
    cases = _cases(ledger, MOST_COMPARED, progress)
    split = split_by_time(ledger, cases)
    if split is None:
        raise NotEnoughData(f"{TOO_LITTLE.method} Import more past contracts.")
    seeds = SEEDS if len(cases) <= MOST_FOR_SEEDS else 1
    rankers, epochs = _fit_forms(ledger, split, list(FORMS), seeds, part_of(progress, 0.05, 0.65))
    progress(0.65, "Fitting CF-IF")
    settings = _choose_cf_if(ledger, split)
    rankers["cf_if"] = [fit_cf_if(ledger.only(slice(split.test[0].row)), *settings)]
    backtest = _score(ledger, split, rankers)
    backtest.details.update(paper_tables(ledger, epochs, settings, part_of(progress, 0.75, 1)))
    return backtest


def _cases(ledger: Ledger, most: int, progress: Progress) -> list[Case]:
    if len(ledger) < FEWEST_TO_TRAIN or len(ledger.faces) < 2:
        raise NotEnoughData(
            f"Recommendations learn from at least {FEWEST_TO_TRAIN} bookings and two faces. There are "
            f"{len(ledger)} and {len(ledger.faces)}: import past contracts."
        )
    progress(0, "Reading the history")
    return build_cases(ledger, most)


def _fit_forms(
    ledger: Ledger, split: Split, names: Sequence[str], seeds: int, progress: Progress
) -> tuple[dict[str, list[Ranker]], dict[str, int]]:
    rankers, epochs = {}, {}
    for number, name in enumerate(names):
        progress(number / len(names), f"Backtesting {name}")
        form, earlier = FORMS[name], split.learning + split.tuning
        epochs[name] = choose_epochs(form, ledger, split.learning, split.tuning[-MOST_TO_SCORE:])
        rankers[name] = [
            fitted(form, ledger, earlier, epochs[name], seed)[0].ranker() for seed in range(seeds)
        ]
    return rankers, epochs


def _choose_cf_if(ledger: Ledger, split: Split) -> tuple[int, float]:
    earlier = ledger.only(slice(split.tuning[0].row))
    rankers = {str(settings): [fit_cf_if(earlier, *settings)] for settings in CF_IF_SETTINGS}
    outcomes = rank_bookings(ledger, _rows(split.tuning), rankers)
    return max(CF_IF_SETTINGS, key=lambda settings: (1 / outcomes[str(settings)].rank).mean())


def _rows(cases: Sequence[Case]) -> np.ndarray:
    return np.array([case.row for case in cases[:: -(-len(cases) // MOST_TO_SCORE)]])


def _score(ledger: Ledger, split: Split, rankers: dict[str, list[Ranker]]) -> Backtest:
    rows = _rows(split.test)
    outcomes = rank_bookings(ledger, rows, rankers | {name: [rule] for name, rule in RULES.items()})
    rule = outcomes["repeat"]
    return Backtest(
        figures={name: _figures(outcome) for name, outcome in outcomes.items()},
        method=(
            f"Trained on the earlier 80% of bookings, then asked for each of {len(rows):,} later ones to "
            "rank the free faces. A hit has the booked face in the first three; ties count as misses."
        ),
        margins={name: paired_margin(outcomes[name].hits(), rule.hits()) for name in rankers},
        details={
            "bookings": {"all": len(rows), "new": int(rule.is_new.sum()), "first": int(rule.is_first.sum())},
            "empty_pool_share": float(np.mean([case.fell_back for case in split.learning + split.tuning])),
            "new_face_margins": {
                name: paired_margin(
                    outcome.hits_in_own_list()[rule.is_new], rule.hits_in_own_list()[rule.is_new]
                )
                for name, outcome in outcomes.items()
            },
        },
    )


def _figures(outcome: Outcomes) -> dict[str, float]:
    measures = {
        "hit_at_3": outcome.hits(),
        "again_hit_at_3": outcome.hits_in_own_list()[~outcome.is_new],
        "new_hit_at_3": outcome.hits_in_own_list()[outcome.is_new],
        "first_hit_at_3": outcome.hits()[outcome.is_first],
        "mrr": (1 / outcome.rank).mean(axis=0),
    }
    return {name: float(values.mean()) for name, values in measures.items() if len(values)}
