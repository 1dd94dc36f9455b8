"""How many people will pass each face."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from billboards.audience.history import by_zone
from billboards.audience.live import Ad, Forecaster, live_forecaster
from billboards.audience.usual_weeks import counted_weeks, stated_days
from billboards.inventory.models import Face
from waypost.learning.audience.clock import HOUR, hour_of_week, unix_seconds, wall_seconds

ANY_AD: Ad = (None, "")
EVEN_WEEK = np.ones((7, 24))


def forecast_audience(
    faces: Sequence[Face], hours: pd.DatetimeIndex, ads: Sequence[Ad] | None = None
) -> np.ndarray:
    """People an hour, open or not, as (faces, hours), or with `ads` as (faces, ads, hours).

    The live model forecasts the faces that it was trained on. Others have their hour-of-week mean, or
    failing counts their weekly impressions, or failing both NaN.
    """
    faces, shown = list(faces), [ANY_AD] if ads is None else ads
    audience = np.empty((len(faces), len(shown), len(hours)), np.float32)
    if audience.size:
        forecaster, times = live_forecaster(), unix_seconds(hours)
        for zone, positions in by_zone(faces).items():
            group = [faces[at] for at in positions]
            late = wall_seconds(times, zone) % HOUR
            part = _local_hours(forecaster, group, times - late, shown)
            if late.any():  # as when UTC's hours straddle those of a zone with a half-hour offset
                part += (_local_hours(forecaster, group, times - late + HOUR, shown) - part) * (late / HOUR)
            audience[positions] = part
    return audience[:, 0] if ads is None else audience


def _local_hours(
    forecaster: Forecaster | None, faces: list[Face], times: np.ndarray, ads: Sequence[Ad]
) -> np.ndarray:
    known = forecaster.rows if forecaster else {}
    weeks = counted_weeks([face for face in faces if face.pk not in known])
    if not (forecaster and forecaster.forecasts_uncounted_faces):
        uncounted = [face for face in faces if face.pk not in known and face.pk not in weeks]
        weeks |= {face.pk: stated_days(face, EVEN_WEEK).ravel() for face in uncounted}
    if forecaster and not weeks:
        return forecaster.forecast(faces, times, ads)

    audience = np.empty((len(faces), len(ads), len(times)), np.float32)
    cells = hour_of_week(wall_seconds(times, faces[0].timezone) // HOUR)
    by_rule = np.array([face.pk in weeks for face in faces])
    audience[by_rule] = np.array([weeks[face.pk] for face in faces if face.pk in weeks])[:, None, cells]
    if forecaster and not by_rule.all():
        audience[~by_rule] = forecaster.forecast([face for face in faces if face.pk not in weeks], times, ads)
    return audience
