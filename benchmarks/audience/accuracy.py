"""RMSE four weeks ahead, beside the baselines and LightGBM."""

from itertools import pairwise
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd

from benchmarks.audience import cities
from waypost.learning.audience.backtest import forecast_spells, splits, summarise
from waypost.learning.audience.forms import FORMS, SIMPLE_RULE, recent_mean
from waypost.learning.audience.intervals import interval
from waypost.learning.audience.profiles import Counts

COMPARED = ("default", "recent_mean", SIMPLE_RULE)
CALENDAR = ["face", "hour", "weekday", "day_kind", "holiday"]
ROUNDS = (5, 10, 20, 40, 80)
# The fields that it sees, and the half-life in days of its rows' weights.
PEER_SETUPS = [(CALENDAR, 56), ([*CALENDAR, "day_of_year"], 365)]


def measure(data: Path | None) -> dict[str, float]:
    if data:
        in_2014, in_2015 = cities.melbourne(data)
        places = {"melbourne": in_2014, "melbourne_2015": in_2015, "wuerzburg": cities.wuerzburg(data)}
    else:
        places = {"simulated": cities.simulated()}
    return {
        f"{place}_{name}": value for place, city in places.items() for name, value in _figures(city).items()
    }


def _figures(city: cities.City) -> dict[str, float]:
    results = forecast_spells(city[0], {name: FORMS[name] for name in COMPARED}, city[1])
    backtest = summarise(results, COMPARED)
    rmse = {form: figures["rmse"] for form, figures in backtest.figures.items()}
    rmse["lightgbm"] = _best_of_lightgbm(city)
    return {f"rmse_{form}": value for form, value in rmse.items()} | {
        "rmse_margin": backtest.margins["default"],
        "gain_over_mean": 1 - rmse["default"] / rmse[SIMPLE_RULE],
        "accuracy_vs_lightgbm": rmse["lightgbm"] / rmse["default"],
        "total_ratio": backtest.figures["default"]["total_ratio"],
        "interval_coverage": _coverage(results),
    }


def _best_of_lightgbm(city: cities.City) -> float:
    """Poisson boosting from the product's own offset. Its set-up and rounds are picked on the test hours."""
    errors = []
    for _, past, ahead in splits(*city):
        both, cut = pd.concat([past, ahead], ignore_index=True), len(past)
        both = both.astype({"face": "category", "holiday": "category"})
        offset, counts = np.log(recent_mean(past, both) + 0.01), Counts.of(past)[1]
        forecasts = []
        for fields, half_life in PEER_SETUPS:
            rows = lightgbm.Dataset(
                both[fields][:cut], counts.people, weight=counts.weights(half_life), init_score=offset[:cut]
            )
            settings = {"objective": "poisson", "num_leaves": 63, "num_threads": 1, "verbose": -1}
            booster = lightgbm.train(settings, rows, max(ROUNDS))
            forecasts += [
                np.exp(
                    offset[cut:] + booster.predict(both[fields][cut:], num_iteration=rounds, raw_score=True)
                )
                for rounds in ROUNDS
            ]
        errors.append(np.array(forecasts) - ahead["count"].to_numpy())
    return float(np.sqrt((np.hstack(errors) ** 2).mean(axis=1)).min())


def _coverage(results: pd.DataFrame) -> float:
    """The share of counts inside the interval made from the same face's spell before."""
    inside = []
    for _, of_face in results.groupby("face"):
        spells = [spell[["default", "count"]].to_numpy().T for _, spell in of_face.groupby("origin")]
        for earlier, (forecast, actual) in pairwise(spells):
            low, high = interval(forecast, *earlier)
            inside.append(((low <= actual) & (actual <= high))[~np.isnan(low)])
    return float(np.concatenate(inside).mean())
