"""The ledger summed by month, for an accountant and for the imports of Xero and QuickBooks Online."""

from collections.abc import Collection, Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from babel.dates import get_date_format
from django.db.models import Sum

from waypost.core.models import Installation
from waypost.ledger.accruing import post_accrued
from waypost.ledger.faces import NOTHING
from waypost.ledger.models import Account, ChartOfAccounts, DayTotal
from waypost.ledger.months import months_in_use, read_months

MONTHLY = ("month", "account", "opening", "debit", "credit", "closing")
XERO = ("*Narration", "*Date", "Description", "*AccountCode", "*TaxRate", "*Amount")
QUICKBOOKS = ("*JournalNo", "*JournalDate", "*AccountName", "*Debits", "*Credits", "Description", "Name")
Rows = Iterator[tuple[Any, ...]]


def monthly_rows(first: date | None, last: date | None) -> Rows:
    post_accrued()
    for month in read_months(months_in_use(first, last)):
        name = f"{month.first:%Y-%m}"
        yield from ((name, account.value, *figures) for account, *figures in month.movements)
        yield name, "total", None, month.debits, month.credits, None


def xero_rows(first: date | None, last: date | None, without: Collection[str] = ()) -> Rows:
    """`without` names the types of document that reach the accountant some other way."""
    chart, written = ChartOfAccounts.current(), date_format()
    no_tax = chart.tax_name_of(Decimal(0))  # tax is a line of its own
    for start, end, account, amount in _moved(first, last, without):
        narration = f"Waypost, {start} to {end}"
        yield narration, f"{end:{written}}", account.label, chart.code_of(account.value), no_tax, amount


def quickbooks_rows(first: date | None, last: date | None, without: Collection[str] = ()) -> Rows:
    chart, written = ChartOfAccounts.current(), date_format()
    for start, end, account, amount in _moved(first, last, without):
        number, name = f"WP-{start:%Y%m%d}-{end:%d}", chart.name_of(account)
        yield number, f"{end:{written}}", name, *sides(amount), account.label, None


def sides(amount: Decimal) -> tuple[Decimal | None, Decimal | None]:
    return (amount, None) if amount > 0 else (None, -amount)


def date_format() -> str:
    """Both programs read dates as the business's country writes them."""
    pattern = get_date_format("short", Installation.current().locale).pattern
    return "%m/%d/%Y" if pattern.startswith("M") else "%d/%m/%Y"


def _moved(
    first: date | None, last: date | None, without: Collection[str]
) -> Iterator[tuple[date, date, Account, Decimal]]:
    post_accrued()
    for days in months_in_use(first, last):
        yield from ((*days, *each) for each in _new_to_the_accountant(*days, without).items())


def journal_total(first: date, last: date) -> Decimal:
    """The debits, and so the credits, of a month's journal for Xero or QuickBooks."""
    return sum((max(each, NOTHING) for each in _new_to_the_accountant(first, last).values()), NOTHING)


def _new_to_the_accountant(first: date, last: date, without: Collection[str] = ()) -> dict[Account, Decimal]:
    """What is entered against the opening balances is in the old books already."""
    totals = DayTotal.objects.filter(day__range=(first, last)).exclude(source_type__in=without)
    sums = totals.values_list("account").annotate(Sum("amount"), Sum("history"))
    new = dict.fromkeys(Account, NOTHING) | {Account(each): whole - known for each, whole, known in sums}
    # Only rent can be partly paid by the old system and partly payable, in one entry.
    new[Account.RENT] += new.pop(Account.OPENING_BALANCES)
    return {account: amount for account, amount in new.items() if amount}
