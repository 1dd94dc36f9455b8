"""What a face's week is like when no model knows the face: its hour-of-week mean, or its stated figure."""

from collections.abc import Sequence

import numpy as np
from django.core.cache import caches

from billboards.audience.history import latest_counts, recent_histories
from billboards.inventory.models import Face
from waypost.learning.audience.clock import HOURS_A_WEEK
from waypost.learning.audience.history import YEAR, without_outages
from waypost.learning.audience.profiles import hour_of_week_means

CACHE_SECONDS = 6 * 3600


def counted_weeks(faces: Sequence[Face]) -> dict[int, np.ndarray]:
    """The simple rule: people in each hour of the week, for those faces that have counts."""
    latest = latest_counts(faces)
    counted = [face for face in faces if face.pk in latest]
    keys = {
        face.pk: f"usual-week:{face.pk}:{face.counts_changed_at.timestamp()}:{latest[face.pk].timestamp()}"
        for face in counted
    }
    weeks = caches["local"].get_many(keys.values())
    if missing := [face for face in counted if keys[face.pk] not in weeks]:
        found = {keys[face.pk]: np.zeros(HOURS_A_WEEK) for face in missing}
        for history in recent_histories(missing, YEAR):
            ids, means = hour_of_week_means(without_outages(history))
            found.update(zip(map(keys.__getitem__, ids.tolist()), means, strict=True))
        caches["local"].set_many(found, CACHE_SECONDS)
        weeks |= found
    # A sensor that never counted anyone is believed only for want of a stated figure.
    return {
        face.pk: week
        for face in counted
        if (week := weeks[keys[face.pk]]).any() or face.weekly_impressions is None
    }


def impressions_a_person(face: Face) -> float:
    """What one passer-by adds to the whole face's impressions, by its formula."""
    return face.audience_share_per_play * 3600 / face.spot_seconds


def stated_days(face: Face, shape: np.ndarray) -> np.ndarray:
    """That shape of (days from Monday, 24), scaled so that its open hours give the weekly impressions."""
    if face.weekly_impressions is None:
        return np.full(shape.shape, np.nan)
    return shape * (face.weekly_impressions / impressions_a_person(face) / shape[:7, face.open_hours].sum())
