"""A lease's rent, day by day, in whole coins. Sums from the start of its year are rounded, never parts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, count
from operator import add, sub
from typing import NamedTuple

from dateutil.relativedelta import relativedelta
from django.db.models import Q, Sum

from billboards.occupancy.windows import DAY, days_between
from ooh_market.sites.models import Lease
from waypost.core.money import smallest_unit
from waypost.ledger.faces import first_day_of, month_end
from waypost.ledger.models import Account, Leg

NET_MEDIA = (Account.MEDIA_REVENUE, Account.COMMISSION, Account.REVENUE_CREDITED)


def _part(amount: int, numerator: int, denominator: int) -> int:
    """Rounded half up."""
    return (2 * amount * numerator + denominator) // (2 * denominator)


def _shared(amount: int, weights: Sequence[int]) -> list[int]:
    """In proportion, adding up exactly."""
    if not amount or len(weights) == 1:
        return [amount] * len(weights)
    running = list(accumulate([weight if weight > 0 else 0 for weight in weights]))
    sums = [_part(amount, so_far, running[-1]) for so_far in running]
    return list(map(sub, sums, [0, *sums]))


@dataclass
class Revenue:
    """One face's net media revenue, as the ledger has it."""

    by_day: dict[date, int] = field(default_factory=lambda: defaultdict(int))
    turns: set[date] = field(default_factory=set)
    """The days after which it may run at another pace."""


def read_revenue(face_ids: Collection[int], first: date, last: date) -> dict[int, Revenue]:
    found: dict[int, Revenue] = defaultdict(Revenue)
    legs = Leg.objects.filter(face__in=face_ids, day__range=(first, month_end(last)))
    coin = smallest_unit()
    # Other accounts are left out here, or SQLite would prefer the index by account to the one by face.
    sums = legs.values_list("face", "since", "day").annotate(
        net=Sum("amount", filter=Q(account__in=NET_MEDIA))
    )
    for face_id, since, day, net in sums.filter(net__isnull=False):
        days, revenue = list(days_between(first_day_of(since, day), day)), found[face_id]
        for each, part in zip(days, _shared(round(-net / coin), [1] * len(days)), strict=True):
            revenue.by_day[each] += part
        revenue.turns |= {days[0] - DAY, day}
    return found


class Rent(NamedTuple):
    """What a lease year has come to by the end of a day."""

    revenue: tuple[int, ...]
    """For each face."""
    fixed: int
    share: int
    true_up: int

    def by_face(self) -> tuple[list[int], list[int]]:
        """The rent and the true-up. Faces bear the fixed rent equally, and the rest as they earned."""
        fixed, shares = _shared(self.fixed, [1] * len(self.revenue)), _shared(self.share, self.revenue)
        return [*map(add, fixed, shares)], _shared(self.true_up, self.revenue)


@dataclass(frozen=True)
class LeaseYear:
    first: date
    last: date
    days: int
    """Of a whole year, though the lease may end sooner."""
    annual_rent: int
    share: tuple[int, int]
    is_trued_up: bool

    def fixed_through(self, day: date) -> int:
        return _part(self.annual_rent, (day - self.first).days + 1, self.days)

    def rent_through(self, day: date, revenue: Sequence[int]) -> Rent:
        """A true-up arises only once the share passes the whole year's rent, so a lean month undoes none."""
        fixed, share = self.fixed_through(day), _part(max(sum(revenue), 0), *self.share)
        if self.is_trued_up:
            return Rent(tuple(revenue), fixed, 0, max(share - self.fixed_through(self.last), 0))
        return Rent(tuple(revenue), fixed, share, 0)


def lease_years(lease: Lease, first: date, last: date, coin: Decimal) -> Iterator[LeaseYear]:
    """Those that have any of these days."""
    rent, rise = Fraction(lease.annual_rent) / Fraction(coin), 1 + Fraction(lease.yearly_rise) / 100
    share, end = (Fraction(lease.share) / 100).as_integer_ratio(), lease.end or date.max
    for number in count(max(first.year - lease.start.year - 1, 0)):
        opens, next_opens = (lease.start + relativedelta(years=each) for each in (number, number + 1))
        if opens > min(last, end):
            return
        if (closes := min(next_opens - DAY, end)) >= first:
            annual = _part(1, *(rent * rise**number).as_integer_ratio())
            yield LeaseYear(opens, closes, (next_opens - opens).days, annual, share, lease.is_trued_up)


def over_days(
    lease: Lease, revenues: Sequence[Revenue], first: date, last: date, coin: Decimal
) -> tuple[int, int]:
    """Its revenue and its rent. `revenues` must reach back to the start of the lease year."""

    def through(year: LeaseYear, day: date) -> tuple[int, int]:
        earned = sum(
            amount for each in revenues for on, amount in each.by_day.items() if year.first <= on <= day
        )
        rent = year.rent_through(day, [earned])
        return earned, rent.fixed + rent.share + rent.true_up

    revenue = rent = 0
    for year in lease_years(lease, first, last, coin):
        before, after = through(year, max(first, year.first) - DAY), through(year, min(last, year.last))
        revenue, rent = revenue + after[0] - before[0], rent + after[1] - before[1]
    return revenue, rent
