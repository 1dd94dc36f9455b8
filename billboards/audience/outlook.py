"""One face's forecast, beside its counts."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
import pandas as pd

from billboards.audience.forecasts import forecast_audience
from billboards.audience.history import by_zone, hourly_counts, latest_counts
from billboards.audience.hours import is_open, local_hours
from billboards.audience.impressions import impressions_of_slot
from billboards.audience.live import live_forecaster
from billboards.audience.usual_weeks import counted_weeks
from billboards.inventory.models import Face
from waypost.learning.audience.clock import unix_seconds
from waypost.learning.audience.intervals import interval

RECORD = timedelta(days=28)


def outlook(face: Face, first: date, last: date) -> pd.DataFrame:
    """By local hour: `forecast`, its interval from `low` to `high`, `counted`, `is_open` and `is_unseen`.

    Hours that the model was trained on show what its backtest forecast before seeing them, where that
    was kept (`is_unseen`). The interval comes from the misses of the face's last four counted weeks.
    """
    table = _beside_counts(face, first, last)
    latest = last_counted_day(face)
    record = _beside_counts(face, latest - RECORD, latest) if latest else table
    record = record[record["is_unseen"]] if record["is_unseen"].any() else record
    table["low"], table["high"] = interval(
        table["forecast"].to_numpy(), record["forecast"].to_numpy(), record["counted"].to_numpy()
    )
    return table


def last_counted_day(face: Face) -> date | None:
    latest = latest_counts([face]).get(face.pk)
    return latest.astimezone(face.zone).date() if latest else None


def _beside_counts(face: Face, first: date, last: date) -> pd.DataFrame:
    hours = local_hours(face.timezone, first, last)
    times, forecaster = unix_seconds(hours), live_forecaster()
    stored = face.counts.filter(time__gte=hours[0], time__lt=hours[-1] + timedelta(hours=1))
    unseen = (forecaster.unseen_forecasts(face) if forecaster else pd.Series(dtype=float)).reindex(times)
    return pd.DataFrame(
        {
            "forecast": np.where(unseen.isna(), forecast_audience([face], hours)[0], unseen).astype(float),
            "counted": hourly_counts(face, stored).groupby("time")["count"].mean().reindex(times).to_numpy(),
            "is_open": is_open([face], hours)[0],
            "is_unseen": unseen.notna().to_numpy(),
        },
        index=hours,
    )


def sources(faces: Sequence[Face]) -> dict[int, str]:
    """What each face's forecast rests on; empty if on nothing."""
    forecaster = live_forecaster()
    known = forecaster.rows if forecaster else {}
    stated = {
        face.pk: "" if face.weekly_impressions is None else "Stated weekly impressions" for face in faces
    }
    by_rule = counted_weeks([face for face in faces if face.pk not in known])
    return (
        stated | dict.fromkeys(by_rule, "Hour-of-week mean") | dict.fromkeys(known.keys() & stated, "Model")
    )


def weeks_ahead(faces: Sequence[Face], first: date) -> dict[int, dict[str, float]]:
    """`people` and one slot's `impressions` in the open hours of seven days, where there is a forecast."""
    totals = {}
    for zone, positions in by_zone(faces).items():
        group, hours = [faces[at] for at in positions], local_hours(zone, first, first + timedelta(days=6))
        for face, people in zip(
            group, (forecast_audience(group, hours) * is_open(group, hours)).sum(axis=1), strict=True
        ):
            if not np.isnan(people):
                totals[face.pk] = {
                    "people": float(people),
                    "impressions": impressions_of_slot(face, float(people)),
                }
    return totals
