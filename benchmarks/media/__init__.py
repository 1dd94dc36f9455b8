"""The DIN's training and scoring beside torch-rechub's, at 61 and at 5,000 faces."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.media.histories import fcc_orders, simulated
from waypost.learning.media.cases import NEGATIVES, Case, build_cases, draw_negatives
from waypost.learning.media.ledger import Ledger
from waypost.learning.media.scoring import Scorer
from waypost.learning.media.terms import Market, Situation
from waypost.learning.media.training import BATCH_CASES, FORMS, Fit

REPEATS, EPOCHS, LISTS = 3, 4, 40


def run(data: Path | None) -> dict[str, float]:
    ledgers = [fcc_orders(data) if data else simulated(61, 532, 2657), simulated(5000, 532, 2657)]
    by_size = {len(ledger.faces): measure(ledger) for ledger in ledgers}
    ratios = [name for name in by_size[5000] if "_vs_" in name]
    return {name: min(figures[name] for figures in by_size.values()) for name in ratios} | {
        f"{name}_at_{size}": value for size, figures in by_size.items() for name, value in figures.items()
    }


def measure(ledger: Ledger) -> dict[str, float]:
    """Our times include drawing negatives and making batches. The peer's inputs are made beforehand."""
    from benchmarks.media.peer import Peer

    random, cases = np.random.default_rng(0), build_cases(ledger)
    fit = Fit(FORMS["paper"], ledger, cases)
    epoch = _seconds(lambda: list(fit.epochs(EPOCHS))) / EPOCHS

    # Each list is for a different advertiser, as it stood before its last booking.
    latest = list({case.buyer: case for case in cases}.values())
    asking = [latest[row] for row in random.choice(len(latest), LISTS, replace=False)]
    scorer = Scorer(fit.model(), ledger.faces)
    requests = [
        (ledger.buyers[case.buyer], case.history, case.times_booked.astype(np.float32)) for case in asking
    ]

    def score(*, cold: bool) -> None:
        for request in requests:
            if cold:
                scorer.activation_weights.cache_clear()
            scorer.network(*request)

    warm, cold = (_seconds(lambda: score(cold=False), 20) / LISTS, _seconds(lambda: score(cold=True)) / LISTS)
    samples = len(cases) * (1 + NEGATIVES)
    figures = {"samples_a_second": samples / epoch, "list_ms": 1000 * warm, "cold_list_ms": 1000 * cold}
    figures["default_list_ms"] = 1000 * _default_list_seconds(ledger, cases, asking)

    shuffled = [cases[row] for row in random.permutation(len(cases))]
    for name, plain in (("peer", False), ("plain_peer", True)):
        peer = Peer(ledger, plain=plain)
        batches = []
        for start in range(0, len(cases), BATCH_CASES):
            part = shuffled[start : start + BATCH_CASES]
            choices = [np.append(case.choices[0], draw_negatives(case, "ns", 1, random)) for case in part]
            batches.append(peer.samples(part, np.array(choices)))
        lists = [peer.samples([case], np.arange(len(ledger.faces))[None]) for case in asking]
        peer_epoch = _seconds(partial(peer.train, batches, 1 + NEGATIVES))
        peer_list = _seconds(partial(peer.score, lists)) / LISTS
        figures |= {
            f"train_vs_{name}": peer_epoch / epoch,
            f"score_vs_{name}": peer_list / warm,
            f"{name}_samples_a_second": samples / peer_epoch,
            f"{name}_list_ms": 1000 * peer_list,
        }
    return figures


def _default_list_seconds(ledger: Ledger, cases: list[Case], asking: list[Case]) -> float:
    """With the counts of its linear term, which the peer does not have."""
    scorer = Scorer(Fit(FORMS["default"], ledger, cases).model(), ledger.faces)
    market = Market(ledger, ledger.day[-1] + 1)
    return (
        _seconds(lambda: [scorer.scores(Situation(market, ledger.buyers[case.buyer])) for case in asking])
        / LISTS
    )


def _seconds(work: Callable[[], object], repeats: int = REPEATS) -> float:
    """The least CPU time of several runs."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)
