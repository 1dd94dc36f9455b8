"""The trip ranker: its hit rate in three cities, its speed beside Vowpal Wabbit, and a simulated site."""

from pathlib import Path

import numpy as np

from benchmarks.trips.cities import read_city
from benchmarks.trips.simulated import generate_catalogue, precision
from benchmarks.trips.speed import speed
from waypost.learning.trips.backtest import backtest

CITIES = {"melbourne": "Melb", "edinburgh": "Edin", "osaka": "Osak"}


def run(data: Path | None) -> dict[str, float]:
    figures = speed(generate_catalogue(np.random.default_rng(0))) | precision()
    for city, name in CITIES.items() if data else ():
        result = backtest(*read_city(Path(data or "") / "tourism", name))
        figures |= {f"{city}_hit_at_5_{form}": each["hit_at_5"] for form, each in result.figures.items()}
        hits = {form: each["hit_at_5"] for form, each in result.figures.items()}
        figures[f"{city}_hit_at_5_vs_item_knn"] = hits["default"] / hits["item_knn"]
        figures[f"{city}_margin_over_item_knn"] = result.details["margin_over_item_knn"]
    return figures
