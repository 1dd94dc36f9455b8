"""The model that serves, ready to forecast."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from django.db.models import Q

from billboards.audience.history import condition_table, face_table
from billboards.audience.models import RecentAudience
from billboards.audience.usual_weeks import stated_days
from billboards.inventory.models import Face
from waypost.jobs.model_files import LoadedModel, live_model
from waypost.learning.audience.clock import HOUR, wall_seconds
from waypost.learning.audience.context import calendar, labels
from waypost.learning.audience.model import AudienceModel
from waypost.learning.audience.recency import Recent
from waypost.learning.audience.records import announced_fields

LEARNER = "audience"
Ad = tuple[int | None, str]
"""A creative's id, if there is one yet, and its category."""


@dataclass(frozen=True)
class Forecaster:
    stored: LoadedModel
    model: AudienceModel
    rows: dict[int, int]
    """Where the model keeps each face that it was trained on."""

    @property
    def forecasts_uncounted_faces(self) -> bool:
        """The paper's form keeps a face's size in its weights, so it cannot be given a stated one."""
        return self.model.log_link

    def forecast(self, faces: Sequence[Face], times: np.ndarray, ads: Sequence[Ad]) -> np.ndarray:
        """People as (faces, ads, hours), for faces in one zone and the starts of its hours."""
        zone = faces[0].timezone
        hours = calendar(wall_seconds(times, zone) // HOUR, zone, self.stored.settings["regions"].get(zone))
        categories = labels(pd.Series([category for _, category in ads]))
        ad_table = pd.DataFrame({"ad": [creative or "" for creative, _ in ads], "category": categories})
        span = pd.to_datetime([times.min() - HOUR, times.max() + HOUR], unit="s", utc=True)
        announced = condition_table(faces, Q(time__range=tuple(span.to_pydatetime())))
        table, recent = face_table(faces), self.recent(faces)

        audience = np.empty((len(faces), len(ads), len(times)), np.float32)
        # Areas with nothing of their own are forecast together, but the feed's for no area is not theirs.
        areas = labels(announced["area"])
        has_own = table["area"].isin(areas) | announced["is_fed"].any()
        for area, at in table.groupby(np.where(has_own, table["area"], "")).indices.items():
            its_own = announced[areas.isin([area, ""])]
            fields = announced_fields(its_own, pd.Categorical([area]).repeat(len(times)), times)
            theirs = Recent(recent.last_hours[at], recent.days[at])
            audience[at] = self.model.grid(table.iloc[at], theirs, ad_table, hours.assign(**fields))
        return audience

    def unseen_forecasts(self, face: Face) -> pd.Series:
        """By time: what the backtest forecast for the face's last weeks, before it had seen them."""
        arrays = self.stored.arrays
        if "unseen_face" not in arrays:
            return pd.Series(dtype=float)
        own = arrays["unseen_face"] == face.pk
        return pd.Series(arrays["unseen_forecast"][own], arrays["unseen_time"][own])

    def recent(self, faces: Sequence[Face]) -> Recent:
        """As last followed or trained. A face with no counts has its venue type's days, at its own size."""
        rows = np.array([self.rows.get(face.pk, -1) for face in faces])
        recent = Recent(self.model.recent.last_hours[rows], self.model.recent.days[rows])
        venues = {face.venue_type for face in faces if face.pk not in self.rows}
        shapes = {venue: self._shape_of(venue) for venue in venues}
        for at in np.flatnonzero(rows < 0).tolist():
            recent.days[at] = stated_days(faces[at], shapes[faces[at].venue_type])
        places = {face.pk: at for at, face in enumerate(faces)}
        followed = RecentAudience.objects.filter(face__in=places, version=self.stored.version_id)
        for pk, last_hour, days in followed.values_list("face", "last_hour", "days"):
            recent.last_hours[places[pk]] = last_hour
            recent.days[places[pk]] = np.frombuffer(days, "<f4").reshape(recent.days.shape[1:])
        # A face may be asked for twice.
        last = [places[face.pk] for face in faces]
        return Recent(recent.last_hours[last], recent.days[last])

    def _shape_of(self, venue_type: int | None) -> np.ndarray:
        alike = Face.objects.filter(venue_type=venue_type).values_list("pk", flat=True)
        rows = [self.rows[pk] for pk in alike if pk in self.rows] or list(self.rows.values())
        days = self.model.scales[rows] + 0.01  # never all zero
        return (days / days.mean(axis=(1, 2), keepdims=True)).mean(axis=0)


def live_forecaster() -> Forecaster | None:
    stored = live_model(LEARNER)
    return _forecaster(stored) if stored else None


@lru_cache(maxsize=2)
def _forecaster(stored: LoadedModel) -> Forecaster:
    model = AudienceModel.restore(stored.arrays, stored.settings)
    return Forecaster(stored, model, {face: row for row, face in enumerate(model.faces.tolist())})
