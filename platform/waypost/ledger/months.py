"""A month's control totals, and closing it so that they never change."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction
from django.db.models import Min, Sum

from waypost.core.models import Installation
from waypost.errors import Conflict, Refusal
from waypost.ledger.accruing import post_accrued
from waypost.ledger.balances import trial_balance
from waypost.ledger.faces import DAY, NOTHING, month_end, months_between
from waypost.ledger.models import Account, Books, DayTotal, Leg
from waypost.ledger.posting import lock_books


class Movement(NamedTuple):
    account: Account
    opening: Decimal
    debits: Decimal
    credits: Decimal
    closing: Decimal


@dataclass(frozen=True)
class Month:
    first: date
    last: date
    movements: list[Movement]
    entries: int
    late_entries: int
    """Those that arose in a month that was closed by then."""

    @property
    def debits(self) -> Decimal:
        return sum((each.debits for each in self.movements), NOTHING)

    @property
    def credits(self) -> Decimal:
        return sum((each.credits for each in self.movements), NOTHING)


def read_month(first: date) -> Month:
    return next(read_months([(first, month_end(first))]))


def read_months(spans: list[tuple[date, date]]) -> Iterator[Month]:
    """Given the first and last day of each of some months in a row."""
    balances = trial_balance(spans[0][0] - DAY) if spans else {}
    columns = [Sum(name) for name in ("amount", "debits", "entries", "late_entries")]
    by_account = DayTotal.objects.values_list("account").annotate(*columns)
    for first, last in spans:
        moved = {account: sums for account, *sums in by_account.filter(day__range=(first, last))}
        movements = []
        for each in Account:
            if balances.get(each) or each in moved:
                opening, (amount, debits, *_) = balances.get(each, NOTHING), moved.get(each, [NOTHING] * 2)
                balances[each] = opening + amount
                movements.append(Movement(each, opening, debits, debits - amount, balances[each]))
        entries, late_entries = (sum(sums[place] for sums in moved.values()) for place in (2, 3))
        yield Month(first, last, movements, entries, late_entries)


def months_in_use(first: date | None = None, last: date | None = None) -> list[tuple[date, date]]:
    """Each month's first and last day, from the first entry to this month, within those days."""
    if not (earliest := DayTotal.objects.aggregate(day=Min("day"))["day"]):
        return []
    latest = month_end(Installation.current().today())
    return list(months_between(max(first or date.min, earliest.replace(day=1)), min(last or latest, latest)))


def closed_through() -> date | None:
    return Books.objects.values_list("closed_through", flat=True).first()


def close_month(month: date) -> None:
    """Close it and all before it. Call this outside a transaction, since it first posts what has accrued."""
    last = month_end(month)
    if last >= Installation.current().today():
        raise Refusal(f"{month:%B %Y} is not over yet.")
    post_accrued()
    _check_totals(closed_through() or date.min, last)
    with transaction.atomic():
        books = lock_books()
        books.closed_through = max(last, books.closed_through or last)
        books.save()


def _check_totals(after: date, last: date) -> None:
    """Every report reads the daily totals, so they are held against the legs before they become final."""
    legs, totals = (
        model.objects.filter(day__gt=after, day__lte=last).values_list("account").annotate(Sum("amount"))
        for model in (Leg, DayTotal)
    )
    # In one statement, which sees one moment, so that postings need not wait for it.
    sums = Counter(legs.union(totals, all=True))
    if any(times != 2 for times in sums.values()) or sum(amount for _, amount in sums):
        raise Conflict(
            "The ledger's totals do not agree with its entries, so the database has been changed by "
            "something other than Waypost. Restore a backup."
        )


@transaction.atomic
def reopen_month(month: date) -> None:
    """What arrived late meanwhile stays where it was entered."""
    books = lock_books()
    if books.closed_through != month_end(month):
        raise Conflict("Only the last closed month can be opened again.")
    books.closed_through = month.replace(day=1) - DAY
    books.save()
