"""Bringing the forecast up to the latest counts, between one training and the next."""

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef

from billboards.audience.history import records_of
from billboards.audience.live import Forecaster, live_forecaster
from billboards.audience.models import RecentAudience, has_counts
from billboards.inventory.models import Change, Face
from waypost.core.batches import batched
from waypost.learning.audience.clock import DAY
from waypost.learning.audience.recency import WINDOW_DAYS, Recent

FACES_AT_ONCE = 100


def faces_behind() -> list[int]:
    """Those of the live model whose counts have changed since they were last followed."""
    if (forecaster := live_forecaster()) is None or not forecaster.model.log_link:
        return []
    current = RecentAudience.objects.filter(
        face=OuterRef("pk"),
        version=forecaster.stored.version_id,
        counts_changed_at=OuterRef("counts_changed_at"),
    )
    behind = Face.objects.filter(has_counts(), ~Exists(current)).values_list("pk", flat=True)
    return [pk for pk in behind if pk in forecaster.rows]


def follow_counts() -> int:
    """Gives how many faces' forecasts moved."""
    behind, forecaster = faces_behind(), live_forecaster()
    if forecaster is None:
        return 0
    groups = batched(behind, FACES_AT_ONCE)
    return sum(_follow(forecaster, list(Face.objects.filter(pk__in=ids))) for ids in groups)


def _follow(forecaster: Forecaster, faces: list[Face]) -> int:
    history, _ = records_of(faces, WINDOW_DAYS * DAY).past(regions=forecaster.stored.settings["regions"])
    recent, ids = forecaster.recent(faces), np.array([face.pk for face in faces])
    before = recent.days.copy(), recent.last_hours.copy()
    if len(history):  # a sensor that has been dead for all that time leaves its forecast as it was
        followed = forecaster.model.follow(history)
        at = np.flatnonzero(np.isin(ids, history["face"].unique()))
        at = at[ids[at].argsort()]
        recent.days[at], recent.last_hours[at] = followed.days, followed.last_hours
    # Straight after training nothing has moved, and no schedule need be made again.
    is_same = np.isclose(recent.days, before[0], rtol=1e-3).all(axis=(1, 2, 3))
    moved = ids[~is_same | (recent.last_hours != before[1])].tolist()
    _store(forecaster.stored.version_id, faces, recent, moved)
    return len(moved)


@transaction.atomic
def _store(version: int, faces: list[Face], recent: Recent, moved: list[int]) -> None:
    stored = Face.objects.filter(pk__in=[face.pk for face in faces]).order_by("pk")
    marks = dict(stored.select_for_update(no_key=True).values_list("pk", "counts_changed_at"))
    stored.filter(pk__in=moved).touch(Change.COUNTS)
    touched = dict(stored.values_list("pk", "counts_changed_at"))
    rows = [
        RecentAudience(
            face=face,
            version=version,
            # One whose counts changed while they were being read keeps its old mark, and so is still behind.
            counts_changed_at=touched[face.pk]
            if marks[face.pk] == face.counts_changed_at
            else face.counts_changed_at,
            last_hour=last_hour,
            days=days.astype("<f4").tobytes(),
        )
        for face, last_hour, days in zip(faces, recent.last_hours.tolist(), recent.days, strict=True)
    ]
    RecentAudience.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["face"],
        update_fields=["version", "counts_changed_at", "last_hour", "days"],
    )
