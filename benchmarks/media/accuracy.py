"""`python -m benchmarks.media.accuracy simulated | large | fcc FOLDER`: the media learner's backtests."""

import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.media.histories import fcc_orders, simulated
from benchmarks.web.processes import call_on
from waypost.learning.media.ledger import Ledger
from waypost.learning.media.measures import TOP
from waypost.learning.media.terms import situations
from waypost.learning.results import Backtest

MARKETS: dict[str, dict[str, Any]] = {
    "Loyal buyers": {},
    "Loyal buyers, no industry or area": {"labelled": False},
    "No repeats": {"loyalty": -20},
    "No repeats, no industry or area": {"loyalty": -20, "labelled": False},
}


def main(name: str = "simulated", folder: str = "") -> None:
    if name == "large":
        with tempfile.TemporaryDirectory() as scratch:
            for step in ("fill", "time_evaluation"):
                print(call_on(Path(scratch), f"media.large.{step}"))
        return
    from waypost.learning.media.backtest import evaluate, train

    if name == "fcc":
        orders = fcc_orders(Path(folder))
        backtest = evaluate(orders)
        _show("FCC orders", backtest)
        print(
            f"  First bookings, with hindsight: {_hindsight(orders, backtest.details['bookings']['all']):.3f}"
        )
        _show("The same, with names", train(fcc_orders(Path(folder), names=True), "default").backtest)
        return
    for title, settings in MARKETS.items():
        _show(title, train(simulated(150, 300, 2000, **settings), "default").backtest)


def _hindsight(ledger: Ledger, tested: int) -> float:
    """The share of the tested first bookings that went to their three commonest faces.

    No fixed list beats it, and buyers of whom nothing is known can only be given the same list.
    """
    rows = range(len(ledger) - tested, len(ledger))
    faces = [ledger.face[row] for row, situation in situations(ledger, rows) if not situation.own.any()]
    return sum(count for _, count in Counter(faces).most_common(TOP)) / len(faces)


def _show(title: str, backtest: Backtest) -> None:
    details = backtest.details
    print(title, details["bookings"])
    print(f"  Margins over the rule: {backtest.margins['default']:.3f}", end=", ")
    print(f"on new faces {details['new_face_margins']['default']:.3f}")
    for table in (backtest.figures, details.get("leave_last_out", {}), details.get("cold_start", {})):
        for form, figures in table.items():
            print(f"  {form:<22}", *(f"{name} {value:.3f} " for name, value in figures.items()), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
