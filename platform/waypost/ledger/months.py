"""A month's control totals, and closing it so that they never change."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from django.db import transaction
from django.db.models import Min, Q, Sum

from waypost.core.models import Installation
from waypost.errors import Conflict, Refusal
from waypost.ledger.accruing import post_accrued
from waypost.ledger.balances import trial_balance
from waypost.ledger.faces import DAY, NOTHING, month_end, months_between
from waypost.ledger.models import Account, Books, DayTotal, Entry, Leg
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

    @property
    def agrees(self) -> bool:
        """Balances come from the daily totals and movements from the legs, so each checks the other."""
        carried = all(each.opening + each.debits - each.credits == each.closing for each in self.movements)
        return carried and self.debits == self.credits


def read_month(first: date, last: date | None = None) -> Month:
    last = last or month_end(first)
    opening, closing = trial_balance(first - DAY), trial_balance(last)
    legs = Leg.objects.filter(day__range=(first, last))
    sides = legs.values_list("account").annotate(
        debits=Sum("amount", filter=Q(amount__gt=0)), credits=Sum("amount", filter=Q(amount__lt=0))
    )
    moved = {account: (debits or NOTHING, abs(credits or NOTHING)) for account, debits, credits in sides}
    movements = [
        Movement(
            each, opening.get(each, NOTHING), *moved.get(each, (NOTHING, NOTHING)), closing.get(each, NOTHING)
        )
        for each in Account
        if each in moved or each in opening or each in closing
    ]
    entries = Entry.objects.filter(pk__in=legs.values("entry"))
    return Month(first, last, movements, entries.count(), entries.exclude(arose_on=None).count())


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
    with transaction.atomic():
        books = lock_books()
        books.closed_through = max(last, books.closed_through or last)
        books.save()


@transaction.atomic
def reopen_month(month: date) -> None:
    """What arrived late meanwhile stays where it was entered."""
    books = lock_books()
    if books.closed_through != month_end(month):
        raise Conflict("Only the last closed month can be opened again.")
    books.closed_through = month.replace(day=1) - DAY
    books.save()
