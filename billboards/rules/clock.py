"""A screen's local day as a grid of spots and loops. Times are Unix seconds."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np

from billboards.inventory.models import Face
from billboards.occupancy.spans import Span, open_spans

HOUR = 3600


@dataclass(frozen=True, slots=True)
class Grid:
    """Loops run from midnight. Spots after the last whole one are spare; the last takes the odd seconds."""

    start: int
    end: int
    spot_seconds: int
    slots: int

    @classmethod
    def of(cls, face: Face, day: date) -> "Grid":
        return cls(*_midnights(face.zone, day), face.spot_seconds, face.slots)

    @property
    def spots(self) -> int:
        return (self.end - self.start) // self.spot_seconds

    @property
    def loop_seconds(self) -> int:
        return self.spot_seconds * self.slots

    @property
    def hour_starts(self) -> range:
        return range(self.start, self.end, HOUR)

    def clock_hours(self, zone: ZoneInfo) -> list[int]:
        """What the clock shows in each hour: 23 or 25 of them when it changes."""
        return [datetime.fromtimestamp(start, zone).hour for start in self.hour_starts]

    def time_of(self, spot: int) -> int:
        return self.end if spot >= self.spots else self.start + spot * self.spot_seconds

    def touching(self, start: float, end: float) -> range:
        """The spots that overlap a span."""
        if end <= self.start or start >= self.end:
            return range(0)
        first = min(max(int((start - self.start) // self.spot_seconds), 0), self.spots - 1)
        return range(first, self.starting(start, end).stop)

    def starting(self, start: float, end: float) -> range:
        """The spots that start in a span."""
        first, stop = (-int((self.start - edge) // self.spot_seconds) for edge in (start, end))
        return range(max(first, 0), min(stop, self.spots))

    def ending(self, after: float, until: float) -> range:
        """The spots that end after one moment, and no later than another."""
        first, stop = (
            self.spots
            if edge >= self.end
            else min(int(edge - self.start) // self.spot_seconds, self.spots - 1)
            for edge in (max(after, self.start), max(until, self.start))
        )
        return range(first, stop)

    def hours_of(self, seconds: int) -> tuple[np.ndarray, np.ndarray]:
        """The hour in which each whole spot or loop of that length starts, and the one in which it ends."""
        offsets = np.arange((self.end - self.start) // seconds) * seconds
        return offsets // HOUR, (offsets + seconds - 1) // HOUR


@lru_cache(maxsize=512)
def _midnights(zone: ZoneInfo, day: date) -> Span:
    [span] = open_spans([], zone, day, day)
    return span
