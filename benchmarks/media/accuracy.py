"""`python -m benchmarks.media.accuracy`: the backtest of `train media`, on simulated markets."""

from typing import Any

from benchmarks.media.histories import simulated
from waypost.learning.media.backtest import train

MARKETS: dict[str, dict[str, Any]] = {
    "Loyal buyers": {},
    "Loyal buyers, no industry or area": {"labelled": False},
    "No repeats": {"loyalty": -20},
    "No repeats, no industry or area": {"loyalty": -20, "labelled": False},
}

if __name__ == "__main__":
    for title, settings in MARKETS.items():
        print(title)
        for form, figures in train(simulated(150, 300, 2000, **settings), "default").backtest.figures.items():
            print(
                f"  {form:<22}{figures['hit_at_3']:.3f}  new faces {figures['new_hit_at_3']:.3f}", flush=True
            )
