"""The simple rule: each face's hour-of-week mean."""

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
    """People in each hour of the week, for those faces whose sensors have counted anyone."""
    latest, newest = latest_counts(), newest_count_id()
    weeks = {}
    for face in faces:
        if face.pk in latest:
            key = f"usual-week:{face.pk}:{face.changed_at.timestamp()}:{newest}"
            if (means := caches["local"].get(key)) is None:
                history = last_year(without_outages(recent_history([face], timedelta(seconds=MEMORY))))
                means = hour_of_week_means(history)[1]
                caches["local"].set(key, means, CACHE_SECONDS)
            if len(means):
                weeks[face.pk] = means[0]
    return weeks


def impressions_a_person(face: Face) -> float:
    """What one passer-by adds to the whole face's impressions, by its formula."""
    return face.audience_share_per_play * 3600 / face.spot_seconds


def stated_week(face: Face, shape: np.ndarray | None = None) -> np.ndarray:
    """The face's weekly impressions as people, spread over its open hours in that shape or evenly."""
    if face.weekly_impressions is None:
        return np.full(HOURS_A_WEEK, np.nan)
    shape = np.ones(HOURS_A_WEEK) if shape is None else shape
    while_open = shape.reshape(7, 24)[:, face.open_hours].sum()
    return shape * (face.weekly_impressions / impressions_a_person(face) / while_open)
