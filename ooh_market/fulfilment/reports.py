"""A contract's delivery against its promise. It reads daily roll-ups, never single plays."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import Any

from django.utils import timezone

from billboards.audience.impressions import grp
from billboards.creatives.models import Creative
from billboards.delivery.models import DailyDelivery
from billboards.delivery.postings import postings_of
from billboards.delivery.promise import Promise, first_counted_days, last_day_on_air, promises_of
from billboards.inventory.models import Face
from billboards.occupancy.windows import DAY, days_between
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.thousands import count_campaigns
from ooh_market.fulfilment.figures import Entry, Figures, Report
from ooh_market.fulfilment.models import MakeGood
from ooh_market.fulfilment.tallies import displaced_plays, flight_of, sold_lines, tally
from waypost.core.models import Installation
from waypost.errors import Refusal

LONGEST_PERIOD = timedelta(days=400)


def delivery_report(contract: Contract, first: date | None = None, last: date | None = None) -> Report:
    """For those local days, both included. By default, from its first counted day until now."""
    from billboards.delivery.impressions import Audiences, Expectations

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
    expectations = Expectations(promises[pk] for pk, line in lines.items() if line.end and line.impressions)
    postings = postings_of([flight_of(line) for pk, line in lines.items() if not promises[pk].is_digital])
    extensions = set(MakeGood.objects.filter(line__contract=contract).values_list("extension", flat=True))
    entries: list[Entry] = []
    for pk, line in lines.items():
        if line.pk not in extensions:  # it delivers a promise that was already counted
            entries += _promises(line, promises[pk], expectations, displaced[pk], *days[pk])
        for day in postings[pk].days_up(*days[pk]) if pk in postings else []:
            entries.append(
                Entry(line, day, None, _seen(line.face, audiences.of_poster(line.face, day), days_posted=1))
            )

    stored = DailyDelivery.objects.filter(flight__in=lines, day__range=(first, last))
    deliveries = [
        row
        for row in stored.order_by("day", "pk")
        if row.flight_id and firsts[row.flight_id] <= row.day <= lasts[row.flight_id]
    ]
    creatives = Creative.objects.in_bulk({row.creative_id for row in deliveries})
    as_billed = _sold_by_the_thousand(contract) if any(line.is_guaranteed for line in sold) else {}
    for row in deliveries:
        line = lines[row.flight_id or 0]
        row.face = line.face
        seen = audiences.of_plays(line.face, row.day, row.hourly_plays)
        if sold_as := as_billed.get((line.pk, row.day)):
            measured, estimated, plays = sold_as
            part = row.plays / max(plays, 1)
            seen = seen._replace(measured=measured * part, estimated=estimated * part, is_known=True)
        figures = _seen(line.face, seen, plays=row.plays, seconds=row.seconds)
        entries.append(Entry(line, row.day, creatives[row.creative_id], figures))
    posted = [each for each in postings.values() if each.pk]
    return Report(contract, first, last, entries, deliveries, posted, sum(each.owed for each in tallies))


def _sold_by_the_thousand(contract: Contract) -> dict[tuple[int, date], tuple[int, int, int]]:
    """Measured and estimated impressions as invoices have them, and their plays, by line id and day."""
    found: dict[tuple[int, date], tuple[int, int, int]] = {}
    for line_id, seen, *_ in count_campaigns([contract.pk]):
        measured, estimated, plays = found.get((line_id, seen.day), (0, 0, 0))
        found[line_id, seen.day] = (
            measured + seen.measured,
            estimated + seen.estimated,
            plays + sum(seen.hourly_plays),
        )
    return found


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
    line: ContractLine, promise: Promise, expectations: Any, displaced: Counter[date], first: date, last: date
) -> Iterator[Entry]:
    face, booked, now = line.face, promise.booked, timezone.now()
    whole = expectations.people(booked, line.start, date.max) if line.end and line.impressions else 0
    for day in days_between(first, last):
        units = promise.on(day, now)
        figures = Figures(promised_plays=units) if promise.is_digital else Figures(promised_days=units)
        figures.displaced_plays = displaced[day]
        if day in promise.waits:
            figures.untriggered_plays = booked.on(day, now) - units
        if whole and line.impressions:
            figures.promised_impressions = (
                line.impressions * expectations.people(promise, day, day, now) / whole
            )
            figures.promised_grp = grp(face, figures.promised_impressions)
        yield Entry(line, day, None, figures)


def _seen(face: Face, impressions: Any, **counts: Any) -> Figures:
    if not impressions.is_known:
        return Figures(**counts)
    points = grp(face, impressions.total)
    return Figures(measured=impressions.measured, estimated=impressions.estimated, grp=points, **counts)
