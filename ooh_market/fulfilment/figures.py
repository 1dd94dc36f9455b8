"""What a delivery report holds, and adding it up by face, creative, day and hour."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from functools import cached_property
from operator import attrgetter
from typing import Any

from billboards.creatives.models import Creative
from billboards.delivery.models import DailyDelivery, Posting, day_start
from billboards.inventory.models import Face
from ooh_market.contracts.models import Contract, ContractLine


@dataclass
class Figures:
    """None is unknown: the face has no audience figures, or no population to make GRP of."""

    plays: int = 0
    promised_plays: int = 0
    displaced_plays: int = 0
    """By urgent messages."""
    untriggered_plays: int = 0
    """Booked, but neither promised nor charged, because no trigger held."""
    seconds: float = 0
    days_posted: int = 0
    promised_days: int = 0
    measured: float | None = None
    estimated: float | None = None
    promised_impressions: float | None = None
    grp: float | None = None
    promised_grp: float | None = None

    @classmethod
    def sum(cls, parts: Iterable["Figures"]) -> "Figures":
        columns = zip(*map(_values_of, parts), strict=True)
        known = ([each for each in column if each is not None] for column in columns)
        totals: list[Any] = [sum(column) if column else None for column in known]
        return cls(*totals)

    @property
    def impressions(self) -> float | None:
        return None if self.measured is None else self.measured + (self.estimated or 0)

    @property
    def hours(self) -> float:
        return self.seconds / 3600

    @property
    def percent(self) -> float | None:
        """Of the promise: in plays where there are any, and otherwise in days."""
        if self.promised_plays:
            return 100 * self.plays / self.promised_plays
        return 100 * self.days_posted / self.promised_days if self.promised_days else None


_values_of = attrgetter(*(each.name for each in fields(Figures)))


@dataclass(frozen=True)
class Entry:
    """A creative's plays on a line in one local day. Without one: that day's promise, or its poster."""

    line: ContractLine
    day: date
    creative: Creative | None
    figures: Figures


@dataclass(frozen=True)
class Report:
    contract: Contract
    first: date
    last: date
    entries: list[Entry]
    deliveries: list[DailyDelivery]
    postings: list[Posting]
    owed_plays: int = 0
    """Displaced plays of the whole contract that have not been caught up or made good."""

    @property
    def notes(self) -> list[str]:
        total, notes = self.total, []
        if total.displaced_plays:
            owed = (
                f"Still owed on this contract: {self.owed_plays:,}."
                if self.owed_plays
                else "None is still owed."
            )
            notes.append(
                f"Plays displaced by urgent messages in these days: {total.displaced_plays:,}. {owed}"
            )
        if total.untriggered_plays:
            notes.append(
                "Plays neither promised nor charged, because the campaign's weather or event trigger "
                f"did not hold: {total.untriggered_plays:,}."
            )
        if summed := sum(sum(row.summed_plays or ()) for row in self.deliveries):
            notes.append(
                "Plays that the screen's log gave only as a total for an hour or a day, and that are shown "
                f"evenly over its hours: {summed:,}."
            )
        return notes

    @cached_property
    def total(self) -> Figures:
        return Figures.sum(entry.figures for entry in self.entries)

    def by_face(self) -> list[tuple[Face, Figures]]:
        return self._by(lambda entry: entry.line.face)

    def by_creative(self) -> list[tuple[Creative, Figures]]:
        return [pair for pair in self._by(lambda entry: entry.creative) if pair[0]]

    def by_day(self) -> list[tuple[date, Figures]]:
        return sorted(self._by(lambda entry: entry.day), key=lambda pair: pair[0])

    def by_hour(self) -> list[tuple[datetime, int]]:
        """Plays in each hour that had any, by its local start."""
        plays: dict[tuple[float, datetime], int] = defaultdict(int)
        for row in self.deliveries:
            midnight = day_start(row.day, row.face.zone)
            for hour, count in enumerate(row.hourly_plays):
                start = midnight + timedelta(hours=hour)
                plays[start.timestamp(), start.astimezone(row.face.zone)] += count
        return [(start, count) for (_, start), count in sorted(plays.items()) if count]

    def _by(self, key: Callable[[Entry], Any]) -> list[tuple[Any, Figures]]:
        groups = defaultdict(list)
        for entry in self.entries:
            groups[key(entry)].append(entry.figures)
        return [(name, Figures.sum(parts)) for name, parts in groups.items()]
