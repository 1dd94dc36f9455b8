"""A buyer's month: its revenue in the ledger, by day and face, and its invoices."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from django.db import transaction

from billboards.inventory.models import Face
from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.issuing import issue, shared_out
from ooh_market.billing.models import Invoice, InvoiceLine
from ooh_market.billing.payments import apply_payments_of
from ooh_market.programmatic.models import BuyerStatement
from waypost.core.models import Installation
from waypost.core.money import round_money
from waypost.errors import Conflict, Refusal
from waypost.ledger.balances import source_balances
from waypost.ledger.models import Account
from waypost.ledger.posting import Transfer, restate


@dataclass
class Row:
    """Part of a statement."""

    key: Any
    plays: int = 0
    impressions: Decimal = Decimal(0)
    earned: Decimal = Decimal(0)
    amount: Decimal = Decimal(0)
    """Rounded so that the rows add up to the statement."""

    @property
    def cpm(self) -> Decimal:
        return 1000 * self.earned / self.impressions


def rows_by(statement: BuyerStatement, *fields: str) -> list[Row]:
    """In the order of those fields of its daily sales. With one field, its value is the key."""
    rows: dict[Any, Row] = {}
    for *keys, plays, impressions, earned in statement.sales.order_by(*fields).values_list(
        *fields, "plays", "impressions", "earned"
    ):
        key = tuple(keys) if keys[1:] else keys[0]
        row = rows[key] = rows.get(key) or Row(key)
        row.plays, row.impressions, row.earned = (
            row.plays + plays,
            row.impressions + impressions,
            row.earned + earned,
        )
    exact = rounded = Decimal(0)
    for row in rows.values():
        exact += row.earned
        row.amount = round_money(exact) - rounded
        rounded += row.amount
    return list(rows.values())


@transaction.atomic
def accrue(statement_id: int) -> None:
    statement, by_day = _locked(statement_id), defaultdict[date, list[Transfer]](list)
    for row in rows_by(statement, "day", "face_id"):
        day, face_id = row.key
        by_day[day].append(Transfer(Account.UNBILLED_REVENUE, Account.MEDIA_REVENUE, row.amount, face_id))
    restate(statement, f"Auctions: {statement}", by_day, party=statement.buyer.payer)
    BuyerStatement.objects.filter(pk=statement_id).update(is_accrued=True)


def unaccrued(payer: Advertiser) -> Decimal:
    """What its buyers have had since the ledger was last brought up to date."""
    behind = BuyerStatement.objects.filter(buyer__payer=payer, is_accrued=False)
    amounts = dict(behind.values_list("pk", "amount"))
    posted = source_balances(BuyerStatement, list(amounts))
    revenue = (
        each
        for pk in amounts
        for (account, _), each in posted[pk].items()
        if account == Account.MEDIA_REVENUE
    )
    return sum(amounts.values(), Decimal(0)) + sum(revenue)


@transaction.atomic
def invoice_statement(statement: BuyerStatement) -> Invoice:
    """For all of it that is on no invoice yet, with a line for each screen."""
    statement, installation = _locked(statement.pk), Installation.current()
    if not statement.has_ended:
        raise Refusal(f"{statement.month:%B %Y} is not over yet.")
    if statement.uninvoiced <= 0:
        raise Conflict(f"{statement} has nothing left to invoice.")
    accrue(statement.pk)
    payer, cancelled = statement.buyer.payer, statement.invoices.filter(credit_notes__is_cancellation=True)
    lines = _lines(
        statement, InvoiceLine.objects.filter(invoice__in=statement.invoices.exclude(pk__in=cancelled))
    )
    days = installation.payment_days if payer.payment_days is None else payer.payment_days
    subject = f"Auctions: {statement}" + (", plays that were reported late" if statement.invoiced else "")
    invoice = issue(lines, payer, installation.today(), days, subject=subject)
    statement.invoices.add(invoice)
    apply_payments_of({each.pk for each in cancelled}, invoice)
    return invoice


def _lines(statement: BuyerStatement, earlier: Iterable[InvoiceLine]) -> list[InvoiceLine]:
    rows = {row.key: row for row in rows_by(statement, "face_id")}
    for line in earlier:
        rows[line.face_id].plays -= line.quantity
        rows[line.face_id].earned -= line.amount
    new = [row for row in rows.values() if row.plays]
    # An earlier line may have been rounded up by more than its screen has earned since.
    amounts = shared_out(statement.uninvoiced, [max(row.earned, Decimal("1e-9")) for row in new])
    faces, tax_percent = Face.objects.in_bulk([row.key for row in new]), Installation.current().tax_percent
    return [
        InvoiceLine(
            kind=InvoiceLine.Kind.AUCTION,
            face=faces[row.key],
            description=f"Won at auction on {faces[row.key]}",
            period_start=statement.month,
            period_end=statement.last_day,
            quantity=row.plays,
            amount=amount,
            tax_percent=tax_percent,
        )
        for row, amount in zip(new, amounts, strict=True)
    ]


def _locked(statement_id: int) -> BuyerStatement:
    """Read after the lock is held, so that it counts an invoice which was issued meanwhile."""
    BuyerStatement.objects.select_for_update().filter(pk=statement_id).order_by().values_list("pk").get()
    return BuyerStatement.objects.with_invoiced().select_related("buyer__payer").get(pk=statement_id)
