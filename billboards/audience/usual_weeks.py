"""What a face's week is like when no model knows the face: its hour-of-week mean, or its stated figure."""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np
from django.core.cache import caches
from django.db.models import Max

from billboards.audience.history import latest_counts, recent_history
from billboards.audience.models import AudienceCount
from billboards.inventory.models import Face
from waypost.learning.audience.clock import HOURS_A_WEEK
from waypost.learning.audience.history import MEMORY, last_year, without_outages
from waypost.learning.audience.profiles import hour_of_week_means

CACHE_SECONDS = 600


def newest_count_id() -> int | None:
    return AudienceCount.objects.aggregate(newest=Max("pk"))["newest"]


def counted_weeks(faces: Sequence[Face]) -> dict[int, np.ndarray]:
    """The simple rule: people in each hour of the week, for those faces that have counts."""
    if not (latest := latest_counts(faces)):
        return {}
    weeks, newest = {}, newest_count_id()
    for face in faces:
        if face.pk in latest:
            key = f"usual-week:{face.pk}:{face.changed_at.timestamp()}:{newest}"
            if (means := caches["local"].get(key)) is None:
                history = last_year(without_outages(recent_history([face], timedelta(seconds=MEMORY))))
                means = hour_of_week_means(history)[1]
                caches["local"].set(key, means, CACHE_SECONDS)
            if len(means):
                weeks[face.pk] = means[0]
            elif face.weekly_impressions is None:  # its zeros are all there is to go on
                weeks[face.pk] = np.zeros(HOURS_A_WEEK)
    return weeks


def impressions_a_person(face: Face) -> float:
    """What one passer-by adds to the whole face's impressions, by its formula."""
    return face.audience_share_per_play * 3600 / face.spot_seconds


def stated_days(face: Face, shape: np.ndarray) -> np.ndarray:
    """That shape of (days from Monday, 24), scaled so that its open hours give the weekly impressions."""
    if face.weekly_impressions is None:
        return np.full(shape.shape, np.nan)
    return shape * (face.weekly_impressions / impressions_a_person(face) / shape[:7, face.open_hours].sum())
