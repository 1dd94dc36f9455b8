"""Price advice: what following it earns in simulated markets, its backtest, and its cost at 5,000 faces."""

import tempfile
from collections import defaultdict
from datetime import date
from pathlib import Path

import numpy as np

from benchmarks.advice.following import ERRORS, earned, follow, knowing_all, right_card
from benchmarks.advice.market import Shape, Trading, World
from benchmarks.media.histories import fcc_orders
from benchmarks.web.processes import call_on
from waypost.learning.yields.advice import advise
from waypost.learning.yields.books import MONTHS_AHEAD, MONTHS_BACK, History, Sales

# The method was developed on four other shapes, with seeds 0 and 1. Tune nothing on these.
SEEDS = (101, 102, 103)
SHAPES = {
    "small": Shape(faces=150, spread=0.4, terms=(4, 8), notice_weeks=5, knows_audience=False),
    "city": Shape(faces=800, choices=3, enquiries=1.1, spread=0.3, season=0.35, screens=0.05),
    "long_terms": Shape(terms=(12, 12, 26), renewing=0.5, enquiries=0.7, notice_weeks=10),
    "slack": Shape(enquiries=0.7, spread=0.45, unevenness=0.5),
    "tight": Shape(enquiries=2, spread=0.25, choices=3, renewing=0.1),
}


def run(data: Path | None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        return simulated() | (fcc(data) if data else {}) | call_on(Path(folder), "advice.estate.time_advice")


def simulated() -> dict[str, float]:
    """Gains are in percent of what the rate card earns. Each is a mean over seeds, and then over shapes."""
    found = defaultdict(list)
    for name, shape in SHAPES.items():
        settings = right_card(shape, seed=100)
        for seed in SEEDS:
            world = World(shape, seed)
            right = world.card(*settings)
            for kind, errors in ERRORS.items():
                card = right * np.exp(errors(np.random.default_rng([seed, 1]), shape.faces))[:, None]
                kept, (followed, given) = earned(Trading(world, card)), follow(world, card)
                for key in (f"gain_{kind}", f"gain_{kind}_{name}"):
                    found[key].append(100 * (followed / kept - 1))
                if kind != "right":
                    found[f"bound_{kind}"].append(100 * (knowing_all(world, card, right) / kept - 1))
                if backtest := given[-1].backtest:
                    found["error_vs_occupancy"].append(backtest.error / backtest.occupancy_error)
    return {key: float(np.mean(values)) for key, values in sorted(found.items())}


def fcc(data: Path) -> dict[str, float]:
    """A station stands for a screen whose loop is as long as the most orders that it ever ran at once."""
    orders = fcc_orders(data)
    running = (orders.start[:, None] <= orders.start) & (orders.start <= orders.end[:, None])
    slots = np.zeros(len(orders.faces))
    np.maximum.at(slots, orders.face, (running & (orders.face[:, None] == orders.face)).sum(axis=0))
    undated = np.zeros(len(orders), bool)
    sales = Sales(
        orders.face, orders.buyer, orders.start, undated, orders.start, orders.end, 1 / slots[orders.face]
    )
    no_rates = np.full((MONTHS_BACK + 1, len(slots), MONTHS_AHEAD + 1), np.nan)
    advice = advise(History(date.fromordinal(orders.start.max()), orders.faces, sales, no_rates))
    if not (advice and (backtest := advice.backtest)):
        return {"fcc_cases": 0}
    return {
        "fcc_cases": backtest.cases,
        "fcc_error": backtest.error,
        "fcc_occupancy_error": backtest.occupancy_error,
        "fcc_margin": backtest.margin,
    }
