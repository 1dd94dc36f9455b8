"""The latest recorded days in an area, loaded as `Traffic`."""

from dataclasses import dataclass
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from billboards.audience.hours import QUARTER_HOUR
from billboards.traces.models import TraceFile
from billboards.traces.storage import read_traces
from waypost.learning.switching.episodes import local_time
from waypost.learning.switching.traffic import OUTSIDE, Grid, Traffic, index_in

MOST_DAYS, MOST_VEHICLES = 14, 1000


@dataclass(frozen=True)
class Recording:
    traffic: Traffic
    keys: np.ndarray
    """Each vehicle's keyed hash."""
    days: list[date]
    zone: ZoneInfo


def load_recent(grid: Grid, zone: ZoneInfo) -> Recording | None:
    """The last days with a fix on the grid. A larger fleet is sampled by hash, and so at random."""
    files, present = _presence(grid, zone)
    if present.empty:
        return None
    days = sorted(present["day"].unique())[-MOST_DAYS:]
    keys = np.unique(present.loc[present["day"] >= days[0], "vehicle"])[:MOST_VEHICLES]
    first, last = local_time(days[0], 0, zone), local_time(days[-1] + timedelta(days=1), 0, zone)
    fixes = pd.concat(
        part[part["time"].between(first, last) & part["vehicle"].isin(keys)]
        for trace_file in files
        for part in read_traces(trace_file)
    )
    vehicle, points = (
        index_in(keys, fixes["vehicle"].to_numpy()),
        grid.project(fixes["latitude"], fixes["longitude"]),
    )
    return Recording(Traffic(grid, vehicle, fixes["time"].to_numpy(), points, len(keys)), keys, days, zone)


def _presence(grid: Grid, zone: ZoneInfo) -> tuple[list[TraceFile], pd.DataFrame]:
    """Which vehicle was on the grid on which local day, from no more files than the last days need."""
    files, present = [], pd.DataFrame({"vehicle": np.zeros(0, np.int64), "day": []})
    for trace_file in TraceFile.objects.order_by("-last_time"):
        if (
            present.loc[present["day"] > trace_file.last_time.astimezone(zone).date(), "day"].nunique()
            >= MOST_DAYS
        ):
            break
        files.append(trace_file)
        for part in read_traces(trace_file):
            part = part[grid.cells(grid.project(part["latitude"], part["longitude"])) != OUTSIDE]
            seen = part[["vehicle"]].assign(day=part["time"] // QUARTER_HOUR * QUARTER_HOUR).drop_duplicates()
            seen["day"] = pd.to_datetime(seen["day"], unit="s", utc=True).dt.tz_convert(zone).dt.date
            present = pd.concat([present, seen]).drop_duplicates()
    return files, present
