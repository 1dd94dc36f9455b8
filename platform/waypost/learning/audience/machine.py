"""A trained field-aware factorisation machine (equation 8), scored with numpy."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.linalg.blas import sgemm

from waypost.learning.audience.context import AD_FIELDS, FACE_FIELDS, Vocabulary

TIME_OF_DAY = "time_of_day"
"""The one field whose feature takes a real value: its column is all blank, and its value is `hour` / 24."""


@dataclass(frozen=True)
class Cases:
    """Rows described by some of a machine's fields."""

    fields: Sequence[int]
    features: np.ndarray
    """(rows, those fields)"""
    values: np.ndarray
    """The same shape."""

    def __getitem__(self, rows: slice) -> "Cases":
        return Cases(self.fields, self.features[rows], self.values[rows])


def cases_of(vocabulary: Vocabulary, table: pd.DataFrame, fields: Sequence[str] | None = None) -> Cases:
    order = list(vocabulary.values)
    fields = order if fields is None else [field for field in order if field in fields]
    features = vocabulary.encode(table.assign(**{TIME_OF_DAY: ""}), fields)
    values = np.ones(features.shape, np.float32)
    if TIME_OF_DAY in fields:
        values[:, fields.index(TIME_OF_DAY)] = (table["hour"] / 24).round(2)
    return Cases([order.index(field) for field in fields], features, values)


@dataclass(frozen=True)
class Machine:
    vocabulary: Vocabulary
    bias: float
    linear: np.ndarray
    """(features,)"""
    factors: np.ndarray
    """(features, fields, rank)"""

    def scores(self, cases: Cases) -> np.ndarray:
        return self.bias + self._within(cases)

    def split(self, faces: pd.DataFrame, ads: pd.DataFrame, hours: pd.DataFrame) -> "Tables":
        hour_fields = [field for field in self.vocabulary.values if field not in FACE_FIELDS + AD_FIELDS]
        return self.tables(
            cases_of(self.vocabulary, faces, FACE_FIELDS),
            cases_of(self.vocabulary, ads, AD_FIELDS),
            cases_of(self.vocabulary, hours, hour_fields),
        )

    def tables(self, faces: Cases, ads: Cases, hours: Cases) -> "Tables":
        """No term joins more than two fields, so three small tables hold every score of the grid."""
        return Tables(
            face_ad=self._between(faces, ads) + self._within(ads),
            face_hour=self._between(faces, hours) + self.scores(faces)[:, None],
            ad_hour=self._between(ads, hours) + self._within(hours),
        )

    def _within(self, cases: Cases) -> np.ndarray:
        features, values = cases.features, cases.values
        total = (self.linear[features] * values).sum(axis=1)
        for (left, left_field), (right, right_field) in combinations(enumerate(cases.fields), 2):
            ours = self.factors[:, right_field].take(features[:, left], axis=0)
            theirs = self.factors[:, left_field].take(features[:, right], axis=0)
            total += np.einsum("rk,rk->r", ours, theirs) * values[:, left] * values[:, right]
        return total

    def _between(self, left: Cases, right: Cases) -> np.ndarray:
        """Every term that joins a field of each, as (left's rows, right's rows)."""
        ours = self._vectors(left, right.fields)
        theirs = self._vectors(right, left.fields).swapaxes(1, 2)
        width = np.prod(ours.shape[1:])
        return ours.reshape(len(ours), width) @ theirs.reshape(len(theirs), width).T

    def _vectors(self, cases: Cases, for_fields: Sequence[int]) -> np.ndarray:
        return self.factors[:, list(for_fields)][cases.features] * cases.values[:, :, None, None]


@dataclass(frozen=True)
class Tables:
    face_ad: np.ndarray
    face_hour: np.ndarray
    ad_hour: np.ndarray

    def grid(self) -> np.ndarray:
        """The scores, as (faces, ads, hours). Each ad's plane is finished while it is still in the cache."""
        planes = self._planes()
        # A column plus a row is a matrix product, which outruns broadcasting and can be added in place.
        by_face = np.stack(np.broadcast_arrays(self.face_ad.T, 1), axis=1, dtype=np.float32)
        by_hour = np.stack(np.broadcast_arrays(1, self.ad_hour), axis=1, dtype=np.float32)
        for plane, faces, hours in zip(planes, by_face, by_hour, strict=True):
            plane[:] = self.face_hour
            sgemm(1, hours.T, faces.T, beta=1, c=plane.T, trans_b=True, overwrite_c=True)
        return planes.swapaxes(0, 1)

    def exp_grid(self, scales: np.ndarray) -> np.ndarray:
        """Their exponentials times `scales` of (faces, hours), with none taken on the whole grid."""
        planes, scaled = self._planes(), np.exp(self.face_hour) * scales
        for plane, faces, hours in zip(planes, np.exp(self.face_ad.T), np.exp(self.ad_hour), strict=True):
            sgemm(1, hours[:, None], faces[None], c=plane.T, overwrite_c=True)
            plane *= scaled
        return planes.swapaxes(0, 1)

    def _planes(self) -> np.ndarray:
        """Room for (ads, faces, hours). A plane's transpose is in the order that BLAS writes in place."""
        return np.empty((len(self.ad_hour), *self.face_hour.shape), np.float32)
