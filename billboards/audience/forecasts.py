"""How many people will pass each face."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from billboards.audience.history import by_zone
from billboards.audience.usual_weeks import counted_weeks, stated_week
from billboards.inventory.models import Face
from waypost.learning.audience.clock import HOUR, hour_of_week, unix_seconds, wall_seconds

Ad = tuple[int | None, str]
"""A creative's id, if there is one yet, and its category."""


def forecast_audience(
    faces: Sequence[Face], hours: pd.DatetimeIndex, ads: Sequence[Ad] | None = None
) -> np.ndarray:
    """People an hour, open or not, as (faces, hours), or with `ads` as (faces, ads, hours).

    A face with neither counts nor weekly impressions gets NaN.
    """
    counted = counted_weeks(faces)
    audience = np.empty((len(faces), len(hours)), np.float32)
    for zone, positions in by_zone(faces).items():
        weeks = np.array(
            [counted[faces[at].pk] if faces[at].pk in counted else stated_week(faces[at]) for at in positions]
        )
        clock = wall_seconds(unix_seconds(hours), zone) // HOUR
        audience[positions] = weeks[:, hour_of_week(clock)]
    return audience if ads is None else np.repeat(audience[:, None], len(ads), axis=1)
