"""Forecasting weeks that have since been counted, from what was known before them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from waypost.learning.audience.clock import DAY, HOUR, WEEK
from waypost.learning.audience.forms import SIMPLE_RULE, Form
from waypost.learning.audience.history import HORIZON, MOST_ORIGINS, without_outages
from waypost.learning.audience.records import Records
from waypost.learning.results import Backtest, Progress, no_progress, paired_margin

MOST_ROWS = 1_000_000
Spell = tuple[int, int]
"""An origin, and the end of the time forecast from it."""


def forecast_latest(records: Records, forms: Mapping[str, Form], progress: Progress) -> pd.DataFrame:
    """Forecast the latest spells; on a large network, for a fixed sample of its faces."""
    sizes = records.history["face"].value_counts().sort_index().sample(frac=1, random_state=0)
    history = records.history[records.history["face"].isin(sizes.index[sizes.cumsum() - sizes < MOST_ROWS])]
    return forecast_spells(replace(records, history=history), forms, latest_spells(history), progress)


def latest_spells(history: pd.DataFrame) -> list[Spell]:
    """Up to four spells of four weeks, or the last quarter of a short history."""
    # The median, so that one sensor with a wrong clock does not move the test.
    end = int(history.groupby("face")["time"].max().quantile(0.5, interpolation="lower")) + HOUR
    length = end - int(history["time"].min())
    horizon = min(HORIZON, length // 4 // DAY * DAY) if length < 2 * HORIZON else HORIZON
    if length < 2 * WEEK - HOUR:
        return []
    count = min(MOST_ORIGINS, max(1, length // HORIZON - 1))
    return [(end - (back + 1) * horizon, end - back * horizon) for back in reversed(range(count))]


def splits(records: Records, spells: Sequence[Spell]) -> Iterator[tuple[int, pd.DataFrame, pd.DataFrame]]:
    """Each origin, its past and its hours ahead, for the faces with a week of counts behind them."""
    counted = without_outages(records.history)
    for origin, end in spells:
        established = counted.loc[counted["time"] <= origin - WEEK, "face"].unique()
        rows = counted[counted["time"].between(origin, end - 1) & counted["face"].isin(established)]
        if len(rows):
            past, regions = records.past(origin)
            if len(rows := rows[rows["face"].isin(past["face"].unique())]):
                yield origin, past, records.ahead(rows, regions, origin)


def forecast_spells(
    records: Records, forms: Mapping[str, Form], spells: Sequence[Spell], progress: Progress = no_progress
) -> pd.DataFrame:
    """`origin`, `face`, `time` and `count` of each hour ahead, and a column of forecasts for each form."""
    parts: list[pd.DataFrame] = []
    for origin, past, ahead in splits(records, spells):
        part = ahead[["face", "time", "count"]].assign(origin=origin)
        for done, (name, form) in enumerate(forms.items()):
            progress(
                (len(parts) + done / len(forms)) / len(spells), f"Backtest {len(parts) + 1} of {len(spells)}"
            )
            part[name] = form(past, ahead.drop(columns="count"))
        parts.append(part)
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def summarise(results: pd.DataFrame, forms: Sequence[str]) -> Backtest:
    if results.empty:
        return Backtest({}, "A backtest needs two weeks of counts from one face.")
    errors = results[list(forms)].sub(results["count"], axis=0)
    rmse = np.sqrt((errors**2).mean())
    figures = {
        form: {
            "rmse": float(rmse[form]),
            "mae": float(errors[form].abs().mean()),
            "total_ratio": float(results[form].sum() / max(results["count"].sum(), 1)),
        }
        for form in forms
    }
    # A day's errors go together, so days are the cases. A gap in squares over the sum is the gap in roots.
    by_day = (errors**2).groupby(results["time"] // DAY).sum()
    by_day *= len(by_day) / len(errors)
    margins = {
        form: paired_margin(by_day[form], by_day[SIMPLE_RULE]) / float(rmse[form] + rmse[SIMPLE_RULE] or 1)
        for form in forms
    }
    origins = results["origin"].nunique()
    days = round((results["time"] - results["origin"]).max() / DAY)
    return Backtest(
        figures,
        f"RMSE in people an hour over {len(results):,} counts, forecast up to {days} days ahead from "
        f"{origins} origin{'s' * (origins > 1)}. Each forecast used up to a year before its origin, and only "
        "the weather and events announced by then.",
        margins,
    )
