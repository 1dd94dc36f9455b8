"""Reading the ledger by face: whole months from their totals, and any other days from the legs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta
from django.db.models import Sum

from waypost.core.money import round_money
from waypost.ledger.models import NO_FACE, PROFIT_COLUMNS, FaceTotal, Leg

DAY = timedelta(days=1)
NOTHING = Decimal("0.00")


class Profit(NamedTuple):
    """As people state it: all three are usually positive."""

    revenue: Decimal = NOTHING
    rent: Decimal = NOTHING
    other_costs: Decimal = NOTHING

    @property
    def profit(self) -> Decimal:
        return self.revenue - self.rent - self.other_costs

    def plus(self, other: "Profit") -> "Profit":
        return Profit(self[0] + other[0], self[1] + other[1], self[2] + other[2])


def month_end(day: date) -> date:
    return day + relativedelta(day=31)


def months_between(first: date, last: date) -> Iterator[tuple[date, date]]:
    """The first and last of those days in each month."""
    while first <= last:
        yield first, (end := min(month_end(first), last))
        first = end + DAY


def profit_by(key: str, first_month: date, last_month: date, faces: Any = None) -> dict[Any, Profit]:
    """By `face_id` or `month`, perhaps for only some faces' ids."""
    totals = FaceTotal.objects.filter(month__range=(first_month, last_month))
    if faces is not None:
        totals = totals.filter(face_id__in=faces)
    sums = totals.values_list(key).annotate(Sum("revenue"), Sum("rent"), Sum("other_costs"))
    return {each: Profit(NOTHING - revenue, rent, other) for each, revenue, rent, other in sums}


def profit_by_face(first: date, last: date) -> dict[int, Profit]:
    """For any days. `NO_FACE` has what belongs to none."""
    found: dict[int, Profit] = defaultdict(Profit, profit_by("face_id", first, last - relativedelta(day=1)))
    # A total covers its whole month: add the days of a first month that is left out, and take off any excess.
    for sign, since, through in ((1, first, month_end(first - DAY)), (-1, last + DAY, month_end(last))):
        legs = Leg.objects.filter(account__in=list(PROFIT_COLUMNS), day__range=(since, through))
        for face_id, account, opens, day, amount in _sums(legs) if since <= through else ():
            column, part = PROFIT_COLUMNS[account], amount - part_through(since - DAY, opens, day, amount)
            change = Profit(**{column: part * (-sign if column == "revenue" else sign)})
            found[face_id or NO_FACE] = found[face_id or NO_FACE].plus(change)
    return dict(found)


def part_through(through: date, since: date | None, day: date, amount: Decimal) -> Decimal:
    """How much of a leg had arisen by the end of a day."""
    first = first_day_of(since, day)
    if through >= day or through < first:
        return amount if through >= day else NOTHING
    return round_money(amount * ((through - first).days + 1) / ((day - first).days + 1))


def first_day_of(since: date | None, day: date) -> date:
    """A correction that was entered in a later month belongs to that day alone."""
    return since if since and since >= day.replace(day=1) else day


def _sums(legs: Any) -> Iterable[tuple[Any, ...]]:
    return legs.values_list("face", "account", "since", "day").annotate(Sum("amount"))
