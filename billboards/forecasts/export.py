"""Forecasts as rows, for any dates."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import compress, groupby

import numpy as np

from billboards.audience.forecasts import forecast_audience, grp
from billboards.audience.history import latest_counts
from billboards.audience.hours import is_open, local_hours
from billboards.inventory.models import Face, FaceQuerySet
from waypost.core.models import Installation
from waypost.errors import Refusal

Row = tuple[str, str, float, float | None]
EARLIEST, LATEST = date(1970, 1, 1), date(2199, 12, 31)
LONGEST = timedelta(days=3660)
MOST_CELLS = 20_000  # at a time, so that the first rows come at once


def forecast_rows(
    first: date | None = None, last: date | None = None, faces: FaceQuerySet | None = None
) -> Iterator[Row]:
    """Face, local time, people and GRP, for each open hour of each face with counts. A week by default."""
    first = first or min(Installation.current().today(), last or LATEST)
    if first < EARLIEST or (last or first) > LATEST:
        raise Refusal(f"Forecasts are for the years {EARLIEST.year} to {LATEST.year}.")
    last = last or first + timedelta(days=6)
    if last < first:
        raise Refusal(f"The last day, {last}, is before the first, {first}.")
    if last - first > LONGEST:
        raise Refusal("Ask for at most ten years of forecasts at a time.")
    return _rows(first, last, Face.objects.all() if faces is None else faces)


def _rows(first: date, last: date, wanted: FaceQuerySet) -> Iterator[Row]:
    counted = wanted.filter(pk__in=list(latest_counts())).order_by("timezone", "code")
    for zone, in_zone in groupby(counted, lambda face: face.timezone):
        faces, hours = list(in_zone), local_hours(zone, first, last)
        times, step = [hour.isoformat() for hour in hours], MOST_CELLS // max(len(hours), 1) + 1
        for start in range(0, len(faces), step):
            group = faces[start : start + step]
            audience = np.round(forecast_audience(group, hours).astype(float), 2).tolist()
            for face, people, opens in zip(group, audience, is_open(group, hours), strict=True):
                for time, count in compress(zip(times, people, strict=True), opens):
                    points = grp(face, count)
                    yield face.code, time, count, points and round(points, 8)
