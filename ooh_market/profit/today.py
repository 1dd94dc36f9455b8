from decimal import Decimal

from django.db.models import Sum

from ooh_market.billing.models import Invoice
from ooh_market.profit.models import BookedMonth
from waypost.core.models import Installation
from waypost.core.money import format_money
from waypost.core.tiles import Figure, at
from waypost.ledger.balances import balance
from waypost.ledger.models import Account


def _booked() -> str:
    months = BookedMonth.objects.filter(month__gte=Installation.current().today().replace(day=1))
    return format_money(Decimal(months.aggregate(to_come=Sum("to_come", default=0))["to_come"]))


def _overdue() -> str:
    return format_money(sum(Invoice.objects.overdue().values_list("balance", flat=True), Decimal(0)))


TILES = [
    Figure("Overdue", 415, value=_overdue, page=at("ooh_market_invoice_changelist", state="overdue")),
    Figure(
        "Cash in the books",
        390,
        value=lambda: format_money(balance(Account.CASH)),
        page=at("ledger", account="cash"),
    ),
    Figure("Booked, still to run", 420, value=_booked, page=at("profit", by="month", ahead="1")),
]
