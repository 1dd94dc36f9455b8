"""Who saw it. An hour that was counted gives measured impressions; any other hour, estimated ones.

They are worked out on reading, so counts that arrive after the plays replace the estimate by themselves.
"""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import numpy as np

from billboards.audience.forecasts import forecast_audience
from billboards.audience.history import by_zone, hourly_counts, latest_counts
from billboards.audience.hours import is_open, local_hours
from billboards.delivery.models import DailyDelivery, day_start
from billboards.delivery.promise import DAY
from billboards.inventory.models import Face


class Impressions(NamedTuple):
    measured: float
    estimated: float
    is_known: bool
    """False where the face has neither counts nor weekly impressions."""

    @property
    def total(self) -> float | None:
        return self.measured + self.estimated if self.is_known else None


class _Hours(NamedTuple):
    starts: np.ndarray
    """In Unix seconds. All four arrays are (hours,)."""
    people: np.ndarray
    is_measured: np.ndarray
    is_open: np.ndarray


class Audiences:
    """Some faces' audiences over their local days from `first` to `last`, read once."""

    def __init__(self, faces: Iterable[Face], first: date, last: date) -> None:
        faces = list(dict.fromkeys(faces))
        counted = latest_counts(faces)
        self._hours: dict[int, _Hours] = {}
        for zone, positions in by_zone(faces).items():
            group, hours = [faces[at] for at in positions], local_hours(zone, first, last)
            starts = hours.as_unit("s").asi8
            for face, people, opens in zip(
                group, forecast_audience(group, hours), is_open(group, hours), strict=True
            ):
                its_hours = _Hours(starts, people.astype(float), np.zeros(len(starts), bool), opens)
                self._hours[face.pk] = its_hours
                if face.pk in counted:
                    _put_in_counts(its_hours, face, first, last)

    def of_plays(self, face: Face, row: DailyDelivery) -> Impressions:
        hours = self._day(face, row.day)
        plays = np.array(row.hourly_plays[: len(hours.starts)])
        return _weigh(hours, plays * face.audience_share_per_play)

    def of_poster(self, face: Face, day: date) -> Impressions:
        hours = self._day(face, day)
        return _weigh(hours, hours.is_open)

    def _day(self, face: Face, day: date) -> _Hours:
        hours = self._hours[face.pk]
        start, end = np.searchsorted(
            hours.starts, [day_start(each, face.zone).timestamp() for each in (day, day + DAY)]
        )
        return _Hours(*(column[start:end] for column in hours))


def _put_in_counts(hours: _Hours, face: Face, first: date, last: date) -> None:
    counts = face.counts.filter(
        time__gte=day_start(first, face.zone), time__lt=day_start(last + DAY, face.zone)
    )
    people = hourly_counts(face, counts).groupby("time")["count"].mean().reindex(hours.starts).to_numpy()
    hours.is_measured[:] = ~np.isnan(people)
    hours.people[hours.is_measured] = people[hours.is_measured]


def _weigh(hours: _Hours, shares: np.ndarray) -> Impressions:
    """`shares` is the part of each hour's audience that counts."""
    seen = np.where(shares > 0, hours.people * shares, 0)
    measured, estimated = seen[hours.is_measured].sum(), np.nansum(seen[~hours.is_measured])
    return Impressions(float(measured), float(estimated), bool(measured or not np.isnan(seen).any()))
