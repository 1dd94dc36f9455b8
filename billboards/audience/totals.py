"""Forecasts added up over days, and remembered."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
from django.core.cache import caches
from django.db.models import Count, Max

from billboards.audience.forecasts import forecast_audience
from billboards.audience.history import by_zone
from billboards.audience.hours import is_open, local_hours
from billboards.audience.live import Forecaster, live_forecaster
from billboards.audience.models import AudienceCount, Condition
from billboards.audience.usual_weeks import counted_weeks, impressions_a_person
from billboards.inventory.models import Face

MOST_DAYS = 364
"""Longer flights are priced at their first 52 weeks' rate."""
MOST_CELLS = 4_000_000
CACHE_SECONDS = 600


def forecast_impressions(faces: Sequence[Face], first: date, days: int) -> dict[int, float]:
    """For the faces with counts. Their fields may be deferred, so those not cached are read in full."""
    forecast_days = min(days, MOST_DAYS)
    last, forecaster = first + timedelta(days=forecast_days - 1), live_forecaster()
    conditions = Condition.objects.filter(time__gte=local_hours("UTC", first, first)[0] - timedelta(days=1))
    mark = conditions.aggregate(count=Count("pk"), latest=Max("known_at"))
    newest = AudienceCount.objects.aggregate(newest=Max("pk"))["newest"]
    key = (
        f"impressions:{first}:{last}:{forecaster and forecaster.stored.version_id}:{newest}:"
        f"{mark['count']}:{mark['latest'] and mark['latest'].timestamp()}"
    )
    totals: dict[tuple[int, float], float | None] = caches["local"].get(key, {})
    versions = [(face.pk, face.counts_changed_at.timestamp()) for face in faces]
    if missing := [version for version in versions if version not in totals]:
        in_full = Face.objects.in_bulk([pk for pk, _ in missing])
        found = _totals(forecaster, list(in_full.values()), first, last)
        totals |= {version: found.get(version[0]) for version in missing}
        caches["local"].set(key, totals, CACHE_SECONDS)
    return {
        version[0]: total * days / forecast_days
        for version in versions
        if (total := totals[version]) is not None
    }


def counted_faces(forecaster: Forecaster | None, faces: Sequence[Face]) -> list[Face]:
    """Those whose forecasts rest on counts of their own."""
    known = forecaster.rows if forecaster else {}
    newer = counted_weeks([face for face in faces if face.pk not in known])
    return [face for face in faces if face.pk in known or face.pk in newer]


def _totals(forecaster: Forecaster | None, faces: list[Face], first: date, last: date) -> dict[int, float]:
    faces, totals = counted_faces(forecaster, faces), {}
    for zone, positions in by_zone(faces).items():
        hours = local_hours(zone, first, last)
        for part in np.array_split(positions, len(positions) * len(hours) // MOST_CELLS + 1):
            group = [faces[at] for at in part]
            people = np.einsum(
                "fh,fh->f", forecast_audience(group, hours), is_open(group, hours), dtype=float
            )
            for face, total in zip(group, people.tolist(), strict=True):
                totals[face.pk] = total * impressions_a_person(face)
    return totals
