"""Play windows: the weekly wall-clock hours in which a flight plays."""

from calendar import day_abbr
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

DAY = timedelta(days=1)
EVERY_DAY = (0, 1, 2, 3, 4, 5, 6)


@dataclass(frozen=True)
class Window:
    """An end at or before the start is on the next day, so the default is all day."""

    start: time = time(0)
    end: time = time(0)
    weekdays: tuple[int, ...] = EVERY_DAY
    """The days on which it opens; Monday is 0."""

    def __str__(self) -> str:
        hours = "all day" if self.start == self.end == time(0) else f"{self.start:%H:%M}–{self.end:%H:%M}"
        days = "Daily" if self.weekdays == EVERY_DAY else ", ".join(day_abbr[day] for day in self.weekdays)
        return f"{days} {hours}"

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Window":
        return cls(
            time.fromisoformat(stored["start"]), time.fromisoformat(stored["end"]), (*stored["weekdays"],)
        )

    def to_json(self) -> dict[str, Any]:
        return {"start": f"{self.start:%H:%M}", "end": f"{self.end:%H:%M}", "weekdays": list(self.weekdays)}

    def local_spans(self, first: date, last: date) -> Iterator[tuple[datetime, datetime]]:
        """Wall-clock start and end of each opening on those days, both included."""
        for day in days_between(first, last):
            if day.weekday() in self.weekdays:
                closing_day = day if self.end > self.start else day + DAY
                yield datetime.combine(day, self.start), datetime.combine(closing_day, self.end)

    def spans(self, zone: ZoneInfo, first: date, last: date) -> Iterator[tuple[datetime, datetime]]:
        """The same in UTC. An opening that lies wholly in an hour that clocks skip does not happen."""
        for local_start, local_end in self.local_spans(first, last):
            start, end = _instant(local_start, zone), _instant(local_end, zone)
            if start < end:
                yield start, end


def days_between(first: date, last: date) -> Iterator[date]:
    return (first + timedelta(days=offset) for offset in range((last - first).days + 1))


def dayparts_touched(
    windows: Sequence[Window], daypart_starts: Sequence[int], first: date, last: date
) -> set[tuple[date, int]]:
    """Each (day, daypart) that the windows touch when they open on those days. No window means all day."""
    if not windows:
        return {(day, part) for day in days_between(first, last) for part in range(len(daypart_starts))}
    bounds = [timedelta(hours=hour) for hour in (*daypart_starts, 24)]
    touched = set()
    for window in windows:
        for start, end in window.local_spans(first, last):
            for day in {start.date(), end.date()}:
                midnight = datetime.combine(day, time(0))
                touched |= {
                    (day, part)
                    for part in range(len(daypart_starts))
                    if start < midnight + bounds[part + 1] and end > midnight + bounds[part]
                }
    return touched


def _instant(wall_clock: datetime, zone: ZoneInfo) -> datetime:
    """The first moment at which the zone's clocks show this time or a later one."""
    while True:
        instant = wall_clock.replace(tzinfo=zone).astimezone(UTC)
        if instant.astimezone(zone).replace(tzinfo=None) == wall_clock:
            return instant
        wall_clock += timedelta(minutes=1)
