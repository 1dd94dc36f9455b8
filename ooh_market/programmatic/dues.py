from datetime import date
from functools import partial

from django.urls import reverse

from billboards.occupancy.windows import DAY
from ooh_market.billing.sources import Due, Source
from ooh_market.programmatic.models import BuyerStatement
from ooh_market.programmatic.settling import KEPT_FOR, settle
from ooh_market.programmatic.statements import invoice_statement
from waypost.core.searching import search


def statements_due(through: date, words: str) -> list[Due]:
    """A month is billed whole, so only once that day is its last or later."""
    ended = BuyerStatement.objects.to_invoice().filter(month__lt=(through + DAY).replace(day=1))
    found = search(ended, ["buyer__name", "buyer__payer__name"], words)
    return [
        Due(
            key=f"statement-{each.pk}",
            title=str(each),
            address=reverse("admin:ooh_market_buyerstatement_change", args=[each.pk]),
            first=each.month,
            last=each.last_day,
            what="Auctions, reported late" if each.invoiced else "Auctions",
            net=each.uninvoiced,
            issue=partial(invoice_statement, each),
        )
        for each in found.select_related("buyer").order_by("month", "buyer")
    ]


SOURCE = Source(statements_due, catch_up=partial(settle, KEPT_FOR))
