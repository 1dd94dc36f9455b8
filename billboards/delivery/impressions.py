"""Who saw it. An hour that was counted gives measured impressions; any other hour, estimated ones.

They are worked out on reading, so counts that arrive after the plays replace the estimate by themselves.
"""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from billboards.audience.curves import audience_curves
from billboards.audience.forecasts import forecast_audience
from billboards.audience.history import by_zone, hourly_counts
from billboards.audience.hours import is_open, local_hours
from billboards.audience.models import AudienceCount
from billboards.delivery.models import FormerLoop, day_start
from billboards.delivery.promise import Promise, last_day_on_air
from billboards.inventory.models import Face
from billboards.occupancy.windows import DAY, days_between


class Impressions(NamedTuple):
    measured: float
    estimated: float
    is_known: bool
    """False where the face has neither counts nor weekly impressions."""

    @property
    def total(self) -> float | None:
        return self.measured + self.estimated if self.is_known else None


class Audiences:
    """Some faces' audiences over their local days from `first` to `last`, read once."""

    def __init__(self, faces: Iterable[Face], first: date, last: date) -> None:
        faces = list(dict.fromkeys(faces))
        self._people: dict[int, np.ndarray] = {}
        """By face id, as (3, hours): people measured, people estimated, and 1 where neither is known."""
        self._is_open: dict[int, np.ndarray] = {}
        self._hours_of_day: dict[tuple[str, date], slice] = {}
        self._starts: dict[str, np.ndarray] = {}
        self._former_loops: dict[int, list[FormerLoop]] = {}
        for loop in FormerLoop.objects.filter(until__date__gte=first - DAY).order_by("-until"):
            self._former_loops.setdefault(loop.face_id, []).append(loop)
        for zone, positions in by_zone(faces).items():
            group, hours = [faces[at] for at in positions], local_hours(zone, first, last)
            starts, ids = hours.as_unit("s").asi8, [face.pk for face in group]
            midnights = {day: day_start(day, group[0].zone) for day in days_between(first, last + DAY)}
            edges = np.searchsorted(starts, [each.timestamp() for each in midnights.values()])
            for day, edge_pair in zip(midnights, pairwise(edges), strict=False):
                self._hours_of_day[zone, day] = slice(*edge_pair)

            measured = _counted(group, starts, midnights[first], midnights[last + DAY])
            estimated = np.where(np.isnan(measured), forecast_audience(group, hours), 0)
            people = np.nan_to_num(np.stack([measured, estimated, np.isnan(estimated)], axis=1))
            self._starts[zone] = starts
            self._people.update(zip(ids, people, strict=True))
            self._is_open.update(zip(ids, is_open(group, hours), strict=True))

    def of_plays(self, face: Face, day: date, hourly_plays: Sequence[int] | np.ndarray) -> Impressions:
        hours = self._hours_of_day[face.timezone, day]
        people, share = self._people[face.pk][:, hours], face.audience_share_per_play
        plays = np.array(hourly_plays[: people.shape[1]], float)
        if loops := self._former_loops.get(face.pk):
            middles, shares = self._starts[face.timezone][hours] + 1800, np.full(len(plays), share)
            for loop in loops:  # the latest first
                then = Face(
                    slots=loop.slots,
                    spot_seconds=loop.spot_seconds,
                    impression_formula=face.impression_formula,
                )
                shares[middles <= loop.until.timestamp()] = then.audience_share_per_play
            plays *= shares / share
        return _impressions(people @ plays, share)

    def of_poster(self, face: Face, day: date) -> Impressions:
        hours = self._hours_of_day[face.timezone, day]
        return _impressions(self._people[face.pk][:, hours] @ self._is_open[face.pk][hours], 1)


class Expectations:
    """How the impressions that flights are expected to get divide over their time: as the forecast does."""

    def __init__(self, promises: Iterable[Promise]) -> None:
        """For flights that have an end."""
        reservations = [each.reservation for each in promises]
        self._curves = audience_curves(
            [each.face for each in reservations],
            min((each.start for each in reservations), default=date.min),
            max(map(last_day_on_air, reservations), default=date.min),
        )

    def people(self, promise: Promise, first: date, last: date, until: datetime | None = None) -> float:
        """Those who pass while it is on air on these local days. Only ratios of these mean anything."""
        reservation = promise.reservation
        days = days_between(max(first, reservation.start), min(last, last_day_on_air(reservation)))
        spans = [span for day in days for span in promise.spans_on(day, until)]
        return self._curves[reservation.face.pk].people_in(spans)


def _counted(faces: list[Face], starts: np.ndarray, since: datetime, until: datetime) -> np.ndarray:
    """People as (faces, hours), for faces in one zone. NaN where the hour has no count."""
    counts = AudienceCount.objects.filter(face__in=faces, time__gte=since, time__lt=until)
    means = hourly_counts(faces[0], counts).groupby(["face", "time"])["count"].mean()
    cells = pd.MultiIndex.from_product([[face.pk for face in faces], starts])
    return means.reindex(cells).to_numpy().reshape(len(faces), len(starts))


def _impressions(sums: np.ndarray, share: float) -> Impressions:
    measured, estimated, unknown_hours = sums.tolist()
    return Impressions(measured * share, estimated * share, bool(measured or not unknown_hours))
