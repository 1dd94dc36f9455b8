"""What each contract line has delivered, and what that is worth. Invoices and make-goods rest on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import cached_property

from django.db.models import QuerySet

from billboards.delivery.models import DailyDelivery
from billboards.delivery.postings import postings_of
from billboards.delivery.promise import Promise, first_counted_days, last_day_on_air, promises_of
from billboards.occupancy.models import Flight, Reservation
from billboards.playout import displacement
from ooh_market.contracts.bases import Basis, PerPlay, PricedBy
from ooh_market.contracts.models import ContractLine
from ooh_market.contracts.thousands import Counted, count_campaigns
from ooh_market.fulfilment.models import MakeGood
from waypost.core.batches import batched

CONTRACTS_AT_ONCE = 250


def sold_lines() -> QuerySet[ContractLine]:
    """Those that were booked, and ran even if they were cancelled later."""
    sold = ContractLine.objects.filter(flight__reservation__kind=Reservation.Kind.CONTRACT)
    sold = sold.exclude(priced_by=PricedBy.VOID)
    return sold.select_related("face", "flight__reservation", "contract__advertiser")


def contract_batches(lines: QuerySet[ContractLine]) -> list[list[int]]:
    """The ids of their contracts, a few at a time. A line and its make-good's extension share a contract."""
    ids = lines.order_by("contract_id").values_list("contract", flat=True).distinct()
    return list(batched(ids, CONTRACTS_AT_ONCE))


def flight_of(line: ContractLine) -> Flight:
    assert line.flight, "a sold line has a flight"
    line.flight.reservation.face = line.face  # the same row, so it is read once
    return line.flight


@dataclass
class Tally:
    """One line, from its first counted day to `through`: plays on a screen, or days posted."""

    line: ContractLine
    promise: Promise
    first: date
    through: date
    delivered: int
    plays_by_creative: Counter[int]
    owed: int
    """Plays that urgent messages displaced, and that have not been caught up or made good."""
    delivered_by_day: Counter[date]
    """On its own days, without a make-good's extension."""
    made_good_by_day: Counter[date] = field(default_factory=Counter)
    amounts_by_day: dict[date, Decimal] = field(default_factory=dict)
    counted: list[Counted] = field(default_factory=list)
    """Its impressions, if it is sold by the thousand. `delivered` is then those within the goal."""
    make_good: MakeGood | None = None
    """Once it is settled."""

    @property
    def last(self) -> date:
        return min(self.through, self.line.end or date.max)

    @property
    def extension(self) -> ContractLine | None:
        extension = self.make_good.extension if self.make_good else None
        return extension if extension and extension.priced_by != PricedBy.VOID else None

    @cached_property
    def promised(self) -> int:
        return self.promise.between(self.first, self.through)

    @cached_property
    def basis(self) -> Basis:
        """A trigger can be added or taken off at any time, so it is the waiting that sells by the play."""
        return PerPlay(self.line) if self.promise.waits and not self.line.is_guaranteed else self.line.basis

    @cached_property
    def price(self) -> Decimal | None:
        """Of all that was promised for these days. Time spent waiting for a trigger is not charged."""
        return self.basis.due(self)

    @cached_property
    def earned(self) -> Decimal:
        """Never more than the price: over-delivery is free."""
        return self.basis.earned(self)


def tally(lines: Sequence[ContractLine], through: date) -> list[Tally]:
    """For `sold_lines` with a counted day by then. A make-good's extension counts for the line it serves."""
    tallies = _own_tallies(lines, through)
    settled = MakeGood.objects.filter(line__in=list(tallies)).exclude(status=MakeGood.Status.OPEN)
    for make_good in settled.select_related("extension"):
        own = tallies[make_good.line_id]
        own.make_good = make_good
        if make_good.status == MakeGood.Status.CREDITED:
            own.delivered = min(own.delivered, make_good.delivered)  # the rest was written off
            own.owed = 0
        elif extension := tallies.get(make_good.extension_id or 0):
            own.delivered += extension.delivered
            own.made_good_by_day = extension.delivered_by_day
            own.plays_by_creative += extension.plays_by_creative
            own.owed = max(own.owed - extension.delivered, 0)
    extensions = set(MakeGood.objects.filter(extension__in=list(tallies)).values_list("extension", flat=True))
    return [each for pk, each in tallies.items() if pk not in extensions]


def _own_tallies(lines: Sequence[ContractLine], through: date) -> dict[int, Tally]:
    firsts = first_counted_days([flight_of(line) for line in lines])
    counted = {
        flight_of(line): line
        for line in lines
        if firsts[flight_of(line).pk] <= min(through, line.end or through)
    }
    lasts = {flight.pk: last_day_on_air(flight.reservation) for flight in counted}
    plays: dict[int, Counter[int]] = defaultdict(Counter)
    by_day: dict[int, Counter[date]] = defaultdict(Counter)
    rows = DailyDelivery.objects.filter(flight__in=list(lasts), day__lte=through)
    for flight_id, day, creative_id, count in rows.values_list("flight", "day", "creative", "plays"):
        if firsts[flight_id] <= day <= lasts[flight_id]:
            plays[flight_id][creative_id] += count
            by_day[flight_id][day] += count
    promises, displaced = promises_of(list(counted)), displaced_plays(flight.pk for flight in counted)
    postings = postings_of([flight for flight in counted if not promises[flight.pk].is_digital])
    tallies = {}
    for flight, line in counted.items():
        first, promise = firsts[flight.pk], promises[flight.pk]
        delivered = by_day[flight.pk] if promise.is_digital else Counter()
        if posting := postings.get(flight.pk):
            delivered = Counter(posting.days_up(first, min(through, line.end or through)))
        lost = Counter({day: count for day, count in displaced[flight.pk].items() if first <= day <= through})
        owed = not_caught_up(promise, lost, by_day[flight.pk])
        tallies[line.pk] = Tally(
            line, promise, first, through, delivered.total(), plays[flight.pk], owed, delivered
        )
    campaigns = {line.contract_id for line in counted.values() if line.is_guaranteed}
    for each in count_campaigns(campaigns):
        if each.line_id in tallies and each.seen.day <= through:
            tallies[each.line_id].counted.append(each)
    return {pk: _in_impressions(each) if each.line.is_guaranteed else each for pk, each in tallies.items()}


def _in_impressions(tallied: Tally) -> Tally:
    """Displaced plays are not owed, since the campaign's plan makes up for them."""
    by_day, amounts = Counter[date](), defaultdict[date, Decimal](Decimal)
    for each in tallied.counted:
        if each.seen.day >= tallied.first:
            by_day[each.seen.day] += each.within_goal
            amounts[each.seen.day] += each.amount
    return replace(tallied, delivered=by_day.total(), delivered_by_day=by_day, amounts_by_day=amounts, owed=0)


def displaced_plays(flight_ids: Iterable[int]) -> dict[int, Counter[date]]:
    """By flight id and local day, up to this moment."""
    found: dict[int, Counter[date]] = defaultdict(Counter)
    for debt, plays in displacement.displaced(list(flight_ids)).items():
        found[debt.flight_id][debt.day] += plays
    return found


def not_caught_up(promise: Promise, displaced: Counter[date], played: Counter[date]) -> int:
    """Extra plays repay displaced ones before any others that were missed."""
    owed = 0
    for day in sorted(displaced.keys() | played.keys()) if displaced else []:
        missed = promise.on(day) - played[day]
        owed = max(owed + min(missed, displaced[day]), 0)
    return owed
