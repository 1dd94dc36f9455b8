from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from waypost.files.registry import Export, register
from waypost.ledger import journals
from waypost.ledger.accruing import post_accrued
from waypost.ledger.models import Leg

COLUMNS = ("date", "entry", "account", "debit", "credit", "party", "face", "source")
NOTHING = Decimal("0.00")


def journal_rows(first: date | None, last: date | None) -> Iterator[tuple[Any, ...]]:
    post_accrued()
    legs = Leg.objects.filter(day__range=(first or date.min, last or date.max)).order_by("day", "pk")
    rows = legs.values_list("day", "entry", "account", "amount", "party__name", "face__code", "entry__label")
    return (
        (day, entry, account, max(NOTHING, amount), max(NOTHING, -amount), *rest)
        for day, entry, account, amount, *rest in rows.iterator()
    )


register(
    Export(
        "journal", COLUMNS, journal_rows, "ledger.view_entry", "The ledger's debits and credits.", sides=[]
    )
)
for name, columns, rows, description in [
    ("monthly_journal", journals.MONTHLY, journals.monthly_rows, "Each month by account, with its totals."),
    ("xero_journal", journals.XERO, journals.xero_rows, "One manual journal a month, for Xero."),
    (
        "quickbooks_journal",
        journals.QUICKBOOKS,
        journals.quickbooks_rows,
        "One journal a month, for QuickBooks.",
    ),
]:
    register(Export(name, columns, rows, "ledger.view_entry", description, sides=[]))
