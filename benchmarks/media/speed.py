"""The default form's training and scoring, and the peer's on the same samples and lists."""

from functools import partial

import numpy as np

from benchmarks.media.peer import Peer
from benchmarks.timing import timed
from waypost.learning.media.cases import build_cases
from waypost.learning.media.ledger import Ledger
from waypost.learning.media.market import Market
from waypost.learning.media.scoring import Scorer
from waypost.learning.media.terms import Situation
from waypost.learning.media.training import BATCH_CASES, FORMS, Fit

REPEATS, BATCHES, LISTS = 3, 8, 40


def measure(ledger: Ledger) -> dict[str, float]:
    """Our times include making batches, and a list's counts. The peer's inputs are made beforehand."""
    random, every_case = np.random.default_rng(0), build_cases(ledger)
    cases = [every_case[row] for row in random.choice(len(every_case), BATCHES * BATCH_CASES, replace=False)]
    fit = Fit(FORMS["default"], ledger, cases)
    epoch = timed(lambda: list(fit.epochs(1)), REPEATS, min).cpu

    # Each list is for a different advertiser, as it stood before its last booking.
    latest = list({case.buyer: case for case in every_case}.values())
    asking = [latest[row] for row in random.choice(len(latest), LISTS, replace=False)]
    scorer, warm, cold = Scorer(fit.model(), ledger.faces), 0.0, 0.0

    def score(market: Market, buyer: int, *, is_cold: bool) -> None:
        if is_cold:
            scorer.activation_weights.cache_clear()
        scorer.scores(Situation(market, ledger.buyers[buyer]))

    for case in asking:
        market = Market(ledger, ledger.day[case.row])
        score(market, case.buyer, is_cold=True)  # the market's own counts serve all lists until a booking
        cold += timed(partial(score, market, case.buyer, is_cold=True), REPEATS, min).cpu / LISTS
        warm += timed(partial(score, market, case.buyer, is_cold=False), REPEATS, min).cpu / LISTS
    choices = len(cases[0].choices)
    samples = len(cases) * choices
    figures = {"samples_a_second": samples / epoch, "list_ms": 1000 * cold, "cached_list_ms": 1000 * warm}

    for name, plain in (("peer", False), ("plain_peer", True)):
        peer = Peer(ledger, plain=plain)
        parts = [cases[start : start + BATCH_CASES] for start in range(0, len(cases), BATCH_CASES)]
        batches = [peer.samples(part, np.array([case.choices for case in part])) for part in parts]
        lists = [peer.samples([case], np.arange(len(ledger.faces))[None]) for case in asking]
        peer_epoch = timed(partial(peer.train, batches, choices), REPEATS, min).cpu
        peer_list = sum(timed(partial(peer.score, each), REPEATS, min).cpu for each in lists) / LISTS
        figures |= {
            f"train_vs_{name}": peer_epoch / epoch,
            f"score_vs_{name}": peer_list / cold,
            f"{name}_samples_a_second": samples / peer_epoch,
            f"{name}_list_ms": 1000 * peer_list,
        }
    return figures
