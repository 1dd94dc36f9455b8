"""A contract's delivery against its promise. It reads daily roll-ups, never single plays."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from typing import Any

from django.utils import timezone

from billboards.creatives.models import Creative
from billboards.delivery.models import DailyDelivery, Posting, day_start
from billboards.delivery.postings import postings_of
from billboards.delivery.promise import DAY, Promise, first_counted_days, last_day_on_air, promises_of
from billboards.inventory.models import Face
from billboards.occupancy.windows import days_between
from ooh_market.billing.displaced import displaced_plays
from ooh_market.billing.models import MakeGood
from ooh_market.billing.tallies import flight_of, sold_lines, tally
from ooh_market.contracts.models import Contract, ContractLine
from waypost.core.models import Installation
from waypost.errors import Refusal

LONGEST_PERIOD = timedelta(days=400)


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
        total, names = cls(), [each.name for each in fields(cls)]
        for part in parts:
            for name in names:
                if (value := getattr(part, name)) is not None:
                    setattr(total, name, (getattr(total, name) or 0) + value)
        return total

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
        return notes

    @property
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


def delivery_report(contract: Contract, first: date | None = None, last: date | None = None) -> Report:
    """For those local days, both included. By default, from its first counted day until now."""
    from billboards.delivery.impressions import Audiences

    lines = {flight_of(line).pk: line for line in sold_lines().filter(contract=contract)}
    sold, flights = list(lines.values()), [flight_of(line) for line in lines.values()]
    firsts, promises, displaced = first_counted_days(flights), promises_of(flights), displaced_plays(lines)
    tallies = tally(sold, max(line.face.today() for line in sold)) if displaced else []
    lasts = {
        pk: min(last_day_on_air(flight_of(line).reservation), line.face.today()) for pk, line in lines.items()
    }
    first, last = _period(first, last, firsts.values(), lasts.values())
    days = {pk: (max(first, firsts[pk]), min(last, lasts[pk])) for pk in lines}
    lines = {pk: line for pk, line in lines.items() if days[pk][0] <= days[pk][1]}
    if not lines:
        return Report(contract, first, last, [], [], [])

    audiences = Audiences([line.face for line in lines.values()], first, last)
    postings = postings_of([flight_of(line) for pk, line in lines.items() if not promises[pk].is_digital])
    extensions = set(MakeGood.objects.filter(line__contract=contract).values_list("extension", flat=True))
    entries: list[Entry] = []
    for pk, line in lines.items():
        if line.pk not in extensions:  # it delivers a promise that was already counted
            entries += _promises(line, promises[pk], displaced[pk], *days[pk])
        for day in postings[pk].days_up(*days[pk]) if pk in postings else []:
            entries.append(
                Entry(line, day, None, _seen(line.face, audiences.of_poster(line.face, day), days_posted=1))
            )

    stored = DailyDelivery.objects.filter(flight__in=lines, day__range=(first, last)).prefetch_related(
        "creative"
    )
    deliveries = [
        row
        for row in stored.order_by("day", "pk")
        if row.flight_id and firsts[row.flight_id] <= row.day <= lasts[row.flight_id]
    ]
    for row in deliveries:
        line = lines[row.flight_id or 0]
        row.face = line.face
        seen = audiences.of_plays(line.face, row.day, row.hourly_plays)
        figures = _seen(line.face, seen, plays=row.plays, seconds=row.seconds)
        entries.append(Entry(line, row.day, row.creative, figures))
    posted = [each for each in postings.values() if each.pk]
    return Report(contract, first, last, entries, deliveries, posted, sum(each.owed for each in tallies))


def _period(
    first: date | None, last: date | None, firsts: Iterable[date], lasts: Iterable[date]
) -> tuple[date, date]:
    last = last or max(max(lasts, default=Installation.current().today()), first or date.min)
    first = first or min(max(min(firsts, default=last), last - LONGEST_PERIOD + DAY), last)
    if last < first:
        raise Refusal(f"The last day, {last}, is before the first, {first}.")
    if last - first >= LONGEST_PERIOD:
        raise Refusal(f"A report covers at most {LONGEST_PERIOD.days} days.")
    return first, last


def _promises(
    line: ContractLine, promise: Promise, displaced: Counter[date], first: date, last: date
) -> Iterator[Entry]:
    face, booked, now = line.face, promise.booked, timezone.now()
    whole = booked.between(line.start, date.max) if line.end and line.impressions else 0
    for day in days_between(first, last):
        units = promise.on(day, now)
        figures = Figures(promised_plays=units) if promise.is_digital else Figures(promised_days=units)
        figures.displaced_plays = displaced[day]
        if day in promise.waits:
            figures.untriggered_plays = booked.on(day, now) - units
        if whole and line.impressions:
            figures.promised_impressions = line.impressions * units / whole
            figures.promised_grp = _grp(figures.promised_impressions, face)
        yield Entry(line, day, None, figures)


def _seen(face: Face, impressions: Any, **counts: Any) -> Figures:
    if not impressions.is_known:
        return Figures(**counts)
    grp = _grp(impressions.total, face)
    return Figures(measured=impressions.measured, estimated=impressions.estimated, grp=grp, **counts)


def _grp(impressions: float, face: Face) -> float | None:
    return 100 * impressions / face.population if face.population else None
