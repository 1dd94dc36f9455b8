"""A face's usual week: the simple rule, and the offset that the default model corrects."""

import numpy as np
import pandas as pd

from waypost.learning.audience.clock import HOURS_A_WEEK, hour_of_week


def hour_of_week_means(history: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The faces' ids in order, and their means as (faces, 168).

    An hour never counted takes that hour's mean on other days, or else the face's mean.
    """
    faces, face = np.unique(history["face"], return_inverse=True)
    cell = face * HOURS_A_WEEK + hour_of_week(history["clock"].to_numpy())
    people, hours = (
        np.bincount(cell, values, len(faces) * HOURS_A_WEEK).reshape(-1, 7, 24)
        for values in (history["count"].to_numpy(), None)
    )
    means = np.zeros(people.shape)
    for axes in ((1, 2), (1,), ()):
        counted = hours.sum(axes, keepdims=True)
        means = np.where(counted > 0, people.sum(axes, keepdims=True) / np.maximum(counted, 1), means)
    return faces, means.reshape(-1, HOURS_A_WEEK)
