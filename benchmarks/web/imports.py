"""Importing hourly counts, beside `pandas.read_csv` and `executemany` into the same table."""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from django.db import connection, transaction

from benchmarks.timing import timed
from billboards.audience.models import AudienceCount
from billboards.inventory.models import Face
from waypost.files.importing import import_files
from waypost.files.options import Options

MELBOURNE = "audience/melbourne_pedestrians_2012_2015.zip"
TIME_FORMAT = "%d-%b-%Y %H:%M"
SENSORS, ROUNDS = 45, 2
OPTIONS = Options({"time": "1", "face": "4", "count": "6"}, has_header=False, skip_bad_rows=True)


def measure(data: Path | None) -> dict[str, float]:
    """Leaves the database as it found it."""
    content = (data / MELBOURNE).read_bytes() if data else _generated()
    faces = Face.objects.bulk_create(
        Face(code=str(sensor), timezone="Australia/Melbourne") for sensor in range(1, SENSORS + 1)
    )
    ids = {int(face.code): face.pk for face in faces}
    bare, own = np.min(
        [
            (
                _time_and_undo(lambda: _bare_import(content, ids)),
                _time_and_undo(
                    lambda: import_files("audience", [("counts.zip", io.BytesIO(content))], OPTIONS)
                ),
            )
            for _ in range(ROUNDS)
        ],
        axis=0,
    )
    Face.objects.filter(pk__in=ids.values()).delete()
    return {
        "import_vs_bare": float(bare / own),
        "import_seconds": float(own),
        "bare_import_seconds": float(bare),
    }


def _time_and_undo(action: Callable[[], object]) -> float:
    seconds = timed(action).wall
    AudienceCount.objects.all()._raw_delete(connection.alias)
    return seconds


def _bare_import(content: bytes, ids: dict[int, int]) -> None:
    """It checks nothing and knows no time zone."""
    frame = pd.read_csv(io.BytesIO(content), compression="zip", header=None, usecols=[0, 3, 5]).dropna()
    places, texts = pd.factorize(frame[0])
    times = pd.to_datetime(texts.str.strip(), format=TIME_FORMAT).astype(str).to_numpy()[places]
    rows = zip(frame[3].map(ids).tolist(), times.tolist(), frame[5].astype(int).tolist(), strict=True)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {AudienceCount._meta.db_table} (face_id, time, count, weather, event) "
            "VALUES (%s, %s, %s, '', '')",
            list(rows),
        )


def _generated() -> bytes:
    """A year in the layout of Melbourne's file."""
    hours = pd.date_range("2014-01-01", periods=365 * 24, freq="h")
    by_hour = pd.DataFrame({"time": hours.strftime(TIME_FORMAT), "day": hours.day_name(), "hour": hours.hour})
    frame = by_hour.merge(pd.DataFrame({"sensor": range(1, 31), "name": "Town Hall (West)"}), "cross")
    frame["count"] = np.random.default_rng(0).geometric(1 / 600, len(frame))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("counts.csv", frame.to_csv(header=False, index=False))
    return packed.getvalue()
