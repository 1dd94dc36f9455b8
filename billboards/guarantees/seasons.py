"""Storing what last year says of each counted screen's coming days, for offers, sales and plans alike."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
import pandas as pd
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from billboards.audience.forecasts import forecast_audience
from billboards.audience.history import by_zone, recent_histories
from billboards.audience.hours import is_open, local_hours
from billboards.audience.models import AudienceCount
from billboards.guarantees.last_year import DAYS_READ, FEWEST_DAYS, YEAR_DAYS, corrections, daily_totals
from billboards.guarantees.models import LastYear
from billboards.inventory.models import Face
from waypost.core.batches import batched
from waypost.learning.audience.clock import DAY
from waypost.learning.audience.history import without_outages

SCREENS_AT_ONCE = 64
EPOCH = date(1970, 1, 1)


def read_corrections(faces: Sequence[Face], first: date, days: int) -> np.ndarray:
    """As (faces, days). It is 1 wherever last year says nothing."""
    table, row_of = np.ones((len(faces), days)), {face.pk: row for row, face in enumerate(faces)}
    for pk, start, stored in LastYear.objects.filter(face__in=list(row_of)).values_list(
        "face", "first", "corrections"
    ):
        own, places = np.frombuffer(stored, "<f4"), np.arange(days) + (first - start).days
        inside = (places >= 0) & (places < len(own))
        table[row_of[pk], inside] = own[places[inside]]
    return table


def compare_with_last_year() -> int:
    """Gives how many screens it moves. One with no working counter is billed by the forecast itself."""
    now = timezone.now()
    lately = AudienceCount.objects.filter(face=OuterRef("pk"), time__gte=now - timedelta(days=FEWEST_DAYS))
    screens, rows = list(Face.objects.screens().filter(Exists(lately))), []
    for zone, positions in by_zone(screens).items():
        faces = [screens[at] for at in positions]
        today = now.astimezone(faces[0].zone).date()
        parts = [_days(list(some), zone, today) for some in batched(faces, SCREENS_AT_ONCE)]
        totals, forecast = map(np.concatenate, zip(*parts, strict=True))
        rows += [
            LastYear(face=face, first=today, corrections=own.astype("<f4").tobytes())
            for face, own in zip(faces, corrections(totals, forecast), strict=True)
            if not np.allclose(own, 1)
        ]
    with transaction.atomic():
        LastYear.objects.all().delete()
        LastYear.objects.bulk_create(rows)
    return len(rows)


def _days(faces: list[Face], zone: str, today: date) -> tuple[np.ndarray, np.ndarray]:
    """People in the open hours: counted before today, and forecast from it."""
    history = pd.concat(map(without_outages, recent_histories(faces, (DAYS_READ + 1) * DAY)))
    opening = np.array([np.isin(range(24), face.open_hours) for face in faces])
    totals = daily_totals(history, pd.Index([face.pk for face in faces]), opening, (today - EPOCH).days)
    hours = local_hours(zone, today, today + timedelta(days=YEAR_DAYS - 1))
    people = np.nan_to_num(forecast_audience(faces, hours)) * is_open(faces, hours)
    days = ((hours.tz_localize(None) - pd.Timestamp(today)) // timedelta(days=1)).to_numpy()
    return totals, np.array([np.bincount(days, each, YEAR_DAYS) for each in people])
