"""RMSE up to four weeks ahead, beside the baselines, LightGBM and Chronos-2."""

import sys
import time
from itertools import pairwise
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd

from benchmarks.audience import chronos_peer, cities
from waypost.learning.audience.backtest import forecast_spells, splits, summarise
from waypost.learning.audience.clock import DAY, WEEK
from waypost.learning.audience.forms import FORMS, SIMPLE_RULE, Form, recent_mean
from waypost.learning.audience.intervals import interval
from waypost.learning.audience.profiles import Counts

COMPARED = ("default", "recent_mean", SIMPLE_RULE)
CALENDAR = ["face", "hour", "weekday", "day_kind", "holiday"]
SPANS = {"day": 1, "week": 7, "four_weeks": 28}
MANY_FACES, CHRONOS_SPELLS = 10, slice(2, None, 4)
"""Chronos-2 takes over a second for each face and origin, so with many faces it gets every fourth spell."""
ROUNDS = (5, 10, 20, 40, 80)
# The fields that it sees, and the half-life in days of its rows' weights.
PEER_SETUPS = [(CALENDAR, 56), ([*CALENDAR, "day_of_year"], 365)]


def measure(data: Path | None) -> dict[str, float]:
    if data:
        places = {
            "melbourne": cities.melbourne(data),
            "auckland": cities.auckland(),
            "i94": cities.i94(data),
            "wuerzburg": cities.wuerzburg(data),
        }
    else:
        places = {"simulated": cities.simulated()}
    comparisons = [beside_baselines]
    try:
        chronos_peer.pipeline()
        comparisons.append(beside_chronos)
    except OSError as error:
        print(f"Leaving out Chronos-2, whose weights could not be fetched: {error}", file=sys.stderr)
    figures: dict[str, float] = {}
    for compare in comparisons:
        for place, city in places.items():
            found = {f"{place}_{name}": value for name, value in compare(city).items()}
            # The whole takes minutes, so each part is shown as it comes.
            print(*(f"{name} {value:.3f}" for name, value in found.items()), sep="\n", file=sys.stderr)
            figures |= found
    return figures


def beside_baselines(city: cities.City) -> dict[str, float]:
    results = forecast_spells(city[0], {name: FORMS[name] for name in COMPARED}, city[1])
    backtest = summarise(results, COMPARED)
    rmse = {form: figures["rmse"] for form, figures in backtest.figures.items()}
    rmse["lightgbm"] = _best_of_lightgbm(city)
    return {f"rmse_{form}": value for form, value in rmse.items()} | {
        **{f"{span}_over_mean": ratio for span, ratio in _ratios(results, "default", SIMPLE_RULE).items()},
        "week_over_mean_told_totals": _ratios(_told_totals(results), "default", SIMPLE_RULE)["week"],
        "lightgbm_four_weeks_over_mean": rmse["lightgbm"] / rmse[SIMPLE_RULE],
        "rmse_margin": backtest.margins["default"],
        "accuracy_vs_lightgbm": rmse["lightgbm"] / rmse["default"],
        "total_ratio": backtest.figures["default"]["total_ratio"],
        **{f"total_ratio_of_spell_{number}": ratio for number, ratio in enumerate(_totals(results), 1)},
        "interval_coverage": _coverage(results),
    }


def beside_chronos(city: cities.City) -> dict[str, float]:
    """Waypost's time includes its training. The peer's leaves out loading its weights."""
    records, spells = city
    seconds = dict.fromkeys(("default", "chronos"), 0.0)

    def timed(name: str, form: Form) -> Form:
        def forecast(past: pd.DataFrame, ahead: pd.DataFrame) -> np.ndarray:
            began = time.process_time()
            people = form(past, ahead)
            seconds[name] += time.process_time() - began
            return people

        return forecast

    forms = {
        "default": timed("default", FORMS["default"]),
        "chronos": timed("chronos", chronos_peer.forecast),
    }
    spells = spells[CHRONOS_SPELLS] if len(records.faces) > MANY_FACES else spells
    results = forecast_spells(records, forms | {SIMPLE_RULE: FORMS[SIMPLE_RULE]}, spells)
    return {
        **{f"{span}_vs_chronos": ratio for span, ratio in _ratios(results, "chronos", "default").items()},
        **{
            f"on_chronos_spells_{form}_{span}_over_mean": each
            for form in forms
            for span, each in _ratios(results, form, SIMPLE_RULE).items()
        },
        **{f"on_chronos_spells_{form}_seconds": each for form, each in seconds.items()},
        "time_vs_chronos": seconds["chronos"] / seconds["default"],
    }


def _ratios(results: pd.DataFrame, form: str, other: str) -> dict[str, float]:
    """One form's RMSE over another's, in each span from the origin."""
    squares = results[[form, other]].sub(results["count"], axis=0) ** 2
    lead = results["time"] - results["origin"]
    sums = {span: squares[lead < days * DAY].sum() for span, days in SPANS.items()}
    return {span: float(np.sqrt(each[form] / each[other])) for span, each in sums.items()}


def _told_totals(results: pd.DataFrame) -> pd.DataFrame:
    """With hindsight: the default, scaled to what each face really counted in each week."""
    week = (results["time"] - results["origin"]) // WEEK
    totals = results.groupby(["face", "origin", week])[["count", "default"]].transform("sum")
    return results.assign(default=results["default"] * totals["count"] / totals["default"])


def _totals(results: pd.DataFrame) -> pd.Series:
    """Forecast over counted, in each spell."""
    totals = results.groupby("origin")[["default", "count"]].sum()
    return totals["default"] / totals["count"]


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
