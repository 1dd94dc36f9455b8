"""Forecasts as rows, for any dates."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from itertools import compress

import numpy as np
import pandas as pd

from billboards.audience.forecasts import forecast_audience
from billboards.audience.history import by_zone
from billboards.audience.hours import is_open, local_hours
from billboards.audience.impressions import grp_of_slot
from billboards.audience.models import has_counts
from billboards.inventory.models import Face, FaceQuerySet
from waypost.core.forms import EARLIEST_DAY, LATEST_DAY
from waypost.core.models import Installation
from waypost.errors import Refusal

Row = tuple[str, str, float, float | None]
LONGEST = timedelta(days=3660)
FIRST_CELLS, MOST_CELLS = 2_000, 50_000


def forecast_rows(
    first: date | None = None, last: date | None = None, faces: FaceQuerySet | None = None
) -> Iterator[Row]:
    """Face, local time, people and one slot's GRP, for counted faces' open hours. A week by default."""
    first = first or min(Installation.current().today(), last or LATEST_DAY)
    if first < EARLIEST_DAY or (last or first) > LATEST_DAY:
        raise Refusal(f"Forecasts are for the years {EARLIEST_DAY.year} to {LATEST_DAY.year}.")
    last = last or first + timedelta(days=6)
    if last < first:
        raise Refusal(f"The last day, {last}, is before the first, {first}.")
    if last - first > LONGEST:
        raise Refusal("Ask for at most ten years of forecasts at a time.")
    return _rows(first, last, Face.objects.all() if faces is None else faces)


def _rows(first: date, last: date, wanted: FaceQuerySet) -> Iterator[Row]:
    @cache
    def hours_in(zone: str) -> tuple[pd.DatetimeIndex, list[str]]:
        hours = local_hours(zone, first, last)
        return hours, [hour.isoformat() for hour in hours]

    for faces in _batches(wanted.filter(has_counts()), hours_each=24 * ((last - first).days + 1)):
        by_position = {}
        for zone, positions in by_zone(faces).items():
            group, (hours, times) = [faces[at] for at in positions], hours_in(zone)
            audience = np.round(forecast_audience(group, hours).astype(float), 2).tolist()
            for at, people, opens in zip(positions, audience, is_open(group, hours), strict=True):
                by_position[at] = compress(zip(times, people, strict=True), opens)
        for at, face in enumerate(faces):
            for time, count in by_position[at]:
                points = grp_of_slot(face, count)
                yield face.code, time, count, points and round(points, 8)


def _batches(faces: FaceQuerySet, hours_each: int) -> Iterator[list[Face]]:
    """In order of code, and few at first, so that a reader of one page does not wait for the rest."""
    cells, rest = FIRST_CELLS, faces.order_by("code")
    while batch := list(rest[: cells // hours_each + 1]):
        yield batch
        cells, rest = min(2 * cells, MOST_CELLS), faces.filter(code__gt=batch[-1].code).order_by("code")
