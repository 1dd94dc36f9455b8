"""A short road with screens along it, and vehicles that drive up and down."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd

from billboards.traces.storage import write_traces
from tests.factories import make_screen

LATITUDE, WEST, LENGTH = 37.752, -122.45, 0.08
MORNING = int(datetime(2025, 3, 3, 7, tzinfo=UTC).timestamp())


def road_screens(count=3, **fields):
    spots = np.linspace(0.2, 0.8, count)
    return [make_screen(latitude=LATITUDE, longitude=WEST + LENGTH * spot, **fields) for spot in spots]


def road_fixes(start, end, vehicles=24):
    vehicle, time = np.mgrid[:vehicles, start:end:60].reshape(2, -1)
    along = np.abs((time / (900 + 20 * vehicle) + vehicle / 7) % 2 - 1)
    return pd.DataFrame(
        {
            "vehicle": [f"cab-{each}" for each in vehicle],
            "time": pd.to_datetime(time, unit="s", utc=True),
            "latitude": LATITUDE,
            "longitude": WEST + LENGTH * along,
        }
    )


def store_road_traces(hours=9, vehicles=24):
    write_traces([road_fixes(MORNING, MORNING + 3600 * hours - 60, vehicles)]).save()
