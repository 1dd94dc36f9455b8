"""How a face's forecast audience builds up over time, to weigh one stretch of a flight against another."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from billboards.audience.forecasts import forecast_audience
from billboards.audience.history import by_zone
from billboards.audience.hours import is_open, local_hours
from billboards.audience.totals import MOST_CELLS, MOST_DAYS
from billboards.inventory.models import Face
from waypost.learning.audience.clock import HOUR, unix_seconds


@dataclass(frozen=True)
class Curve:
    edges: np.ndarray
    """Of the hours, in Unix seconds."""
    totals: np.ndarray
    """People in the open hours before each edge."""

    def people_in(self, spans: Sequence[tuple[float, float]]) -> float:
        """Past the last hour, the forecast repeats."""
        offsets = np.reshape(spans, (-1, 2)) - self.edges[0]
        rounds, rest = np.divmod(offsets, self.edges[-1] - self.edges[0])
        passed = rounds * self.totals[-1] + np.interp(self.edges[0] + rest, self.edges, self.totals)
        return float((passed[:, 1] - passed[:, 0]).sum())


def audience_curves(faces: Sequence[Face], first: date, last: date) -> dict[int, Curve]:
    """By face id, for those local days. Without a forecast, all of a face's open hours weigh the same."""
    faces, curves = list(dict.fromkeys(faces)), {}
    last = min(last, first + timedelta(days=MOST_DAYS - 1))
    for zone, positions in by_zone(faces).items():
        hours = local_hours(zone, first, last)
        starts = unix_seconds(hours)
        edges = np.append(starts, starts[-1] + HOUR)
        for part in np.array_split(positions, len(positions) * len(hours) // MOST_CELLS + 1):
            group = [faces[at] for at in part]
            for face, people, opens in zip(
                group, forecast_audience(group, hours), is_open(group, hours), strict=True
            ):
                weights = people * opens if (people * opens).sum() > 0 else opens
                curves[face.pk] = Curve(edges, np.append(0, weights.cumsum(dtype=float)))
    return curves
