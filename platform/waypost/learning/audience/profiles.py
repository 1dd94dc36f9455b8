"""A face's usual week: the simple rule, and the offset that the default model corrects."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from waypost.learning.audience.clock import DAY, HOURS_A_WEEK, hour_of_week
from waypost.learning.audience.context import HOLIDAY
from waypost.learning.audience.history import YEAR, age, latest
from waypost.learning.audience.public_holidays import SUNDAY

KINDS_OF_DAY = HOLIDAY + 1
LONG_HALF_LIFE = 365


def hour_of_week_means(history: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The faces' ids in order, and their means over 52 weeks as (faces, 168).

    An hour never counted takes that hour's mean on other days, or else the face's mean.
    """
    history = latest(history, YEAR)
    faces, face = np.unique(history["face"], return_inverse=True)
    cell = face * HOURS_A_WEEK + hour_of_week(history["clock"].to_numpy())
    people, hours = (_sums(cell, values, (len(faces), 7, 24)) for values in (history["count"], None))
    return faces, _means(people, hours).reshape(-1, HOURS_A_WEEK)


def _sums(cell: np.ndarray, values: np.ndarray | None, shape: tuple[int, int, int]) -> np.ndarray:
    return np.bincount(cell, values, np.prod(shape)).reshape(shape)


def _means(people: np.ndarray, hours: np.ndarray) -> np.ndarray:
    means = np.zeros(people.shape)
    for axes in ((1, 2), (1,), ()):
        counted = hours.sum(axes, keepdims=True)
        np.divide(people.sum(axes, keepdims=True), counted, out=means, where=counted > 0)
    return means


@dataclass(frozen=True)
class Counts:
    """Hourly counts, placed in a table of (faces, kinds of day, 24)."""

    faces: int
    cell: np.ndarray
    people: np.ndarray
    days_old: np.ndarray

    @classmethod
    def of(cls, history: pd.DataFrame) -> tuple[np.ndarray, "Counts"]:
        """Also gives the faces' ids, in the table's order."""
        faces, face = np.unique(history["face"], return_inverse=True)
        cell = (face * KINDS_OF_DAY + history["day_kind"].to_numpy()) * 24 + history["hour"].to_numpy()
        return faces, cls(len(faces), cell, history["count"].to_numpy(), age(history) / DAY)

    @property
    def face(self) -> np.ndarray:
        return self.cell // (KINDS_OF_DAY * 24)

    def before(self, days: float) -> "Counts":
        """As they stood so many days before each face's latest."""
        kept = self.days_old >= days
        return Counts(self.faces, self.cell[kept], self.people[kept], self.days_old[kept] - days)

    def sums(self, values: np.ndarray) -> np.ndarray:
        return _sums(self.cell, values, (self.faces, KINDS_OF_DAY, 24))

    def weights(self, half_life: float) -> np.ndarray:
        return np.exp2(-self.days_old / half_life)

    def usual_days(self) -> np.ndarray:
        """The year's means. Holidays have their own, which start from one Sunday's worth."""
        weights = self.weights(LONG_HALF_LIFE)
        people, hours = self.sums(self.people * weights), self.sums(weights)
        means = _means(people, hours)
        means[:, HOLIDAY] = (people[:, HOLIDAY] + means[:, SUNDAY]) / (hours[:, HOLIDAY] + 1)
        return means
