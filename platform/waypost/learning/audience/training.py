"""Training a form to serve, and judging them all."""

from dataclasses import replace

import numpy as np

from waypost.errors import NotEnoughData
from waypost.learning.audience.analysis import analyse_contexts
from waypost.learning.audience.backtest import forecast_latest, summarise
from waypost.learning.audience.forms import FORMS, SIMPLE_RULE, VARIANTS
from waypost.learning.audience.history import without_outages
from waypost.learning.audience.records import Records
from waypost.learning.results import Backtest, Progress, Trained, no_progress, part_of

FEWEST_HOURS = 24


def train(records: Records, variant: str, progress: Progress = no_progress) -> Trained:
    _require_counts(records)
    forms = {name: FORMS[name] for name in (*VARIANTS, SIMPLE_RULE)}
    results = forecast_latest(records, forms, part_of(progress, 0.05, 0.7))
    progress(0.7, "Training on the last year")
    past, regions = records.past()
    fit = VARIANTS[variant](past)
    details = fit.choices | {
        "regions": regions,
        "contexts": analyse_contexts(past, part_of(progress, 0.8, 1)),
    }
    arrays, settings = fit.model.stored()
    if not results.empty:
        # What it forecast before it had seen those weeks, to show beside their counts.
        latest = results[results["origin"] == results["origin"].max()]
        unseen = latest.groupby(["face", "time"], as_index=False)[variant].mean()
        arrays |= {f"unseen_{name}": unseen[name].to_numpy() for name in ("face", "time")}
        arrays["unseen_forecast"] = unseen[variant].to_numpy(np.float32)
    return Trained(
        arrays,
        settings | {"regions": regions},
        replace(summarise(results, list(forms)), details=details),
        {"RMSE on held-out hours": fit.curve},
    )


def evaluate(records: Records, progress: Progress = no_progress) -> Backtest:
    _require_counts(records)
    return summarise(forecast_latest(records, FORMS, progress), list(FORMS))


def _require_counts(records: Records) -> None:
    if len(without_outages(records.history)) < FEWEST_HOURS:
        raise NotEnoughData(
            f"Working sensors have counted under {FEWEST_HOURS} hours. Import more audience counts."
        )
