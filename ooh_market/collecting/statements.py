"""A payer's statement of account: what it was charged and paid over some days, and what stayed open."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from dateutil.relativedelta import relativedelta
from django.core import signing
from django.db.models import Min, Q, Sum
from django.urls import reverse

from ooh_market.advertisers.models import Advertiser, Purpose
from ooh_market.billing.models import Invoice, InvoiceSettings, Receipt
from ooh_market.collecting import ageing
from waypost.core import mail
from waypost.core.models import Installation
from waypost.core.money import format_money
from waypost.core.pdf import Document
from waypost.errors import Refusal
from waypost.ledger.models import Leg, type_of

LINK_GOOD_FOR = timedelta(days=90)
MOST_LINES = 5000


class Line(NamedTuple):
    day: date
    label: str
    amount: Decimal
    balance: Decimal


@dataclass(frozen=True)
class Statement:
    payer: Advertiser
    first: date
    last: date
    opening: Decimal
    lines: list[Line]
    open_invoices: list[tuple[Invoice, Decimal]]
    aged: ageing.Row

    @property
    def closing(self) -> Decimal:
        return self.lines[-1].balance if self.lines else self.opening


def usual_days() -> tuple[date, date]:
    today = Installation.current().today()
    return today.replace(day=1) - relativedelta(months=2), today


def statement_of(payer: Advertiser, first: date, last: date) -> Statement:
    if last < first:
        raise Refusal(f"The last day, {last}, is before the first, {first}.")
    on_invoices = Q(item_type=type_of(Invoice), item_id__in=payer.invoices.values("pk"))
    on_receipts = Q(item_type=type_of(Receipt), item_id__in=payer.receipts.values("pk"))
    legs = Leg.objects.filter(on_invoices | on_receipts)
    balance = opening = legs.filter(day__lt=first).total()
    # Money that only moves from a receipt to an invoice adds up to nothing, and so is left out.
    moved = legs.filter(day__range=(first, last)).values_list("day", "entry__source_type", "entry__source_id")
    sums = moved.annotate(label=Min("entry__label"), sum=Sum("amount"), turn=Min("pk")).exclude(sum=0)
    lines = []
    for day, source_type, _, label, amount, _ in sums.order_by("day", "turn")[: MOST_LINES + 1]:
        balance += amount
        lines.append(Line(day, _worded(source_type, label, amount), amount, balance))
    if len(lines) > MOST_LINES:
        raise Refusal(f"A statement holds {MOST_LINES:,} lines. Choose fewer days.")
    balances = (
        Leg.objects.filter(on_invoices, day__lte=last).values_list("item_id").annotate(sum=Sum("amount"))
    )
    owed = dict(balances.filter(sum__gt=0))
    invoices = Invoice.objects.filter(pk__in=balances.filter(sum__gt=0).values("item_id")).order_by(
        "due_on", "pk"
    )
    aged = ageing.added_up(ageing.ageing(last, payer))
    return Statement(payer, first, last, opening, lines, [(each, owed[each.pk]) for each in invoices], aged)


def _worded(source_type: str, label: str, amount: Decimal) -> str:
    if source_type == type_of(Invoice):
        return f"{'Invoice' if amount > 0 else 'Credit note'} {label}"
    return f"Payment received ({label.lower()})" if source_type == type_of(Receipt) else label


def statement_pdf(statement: Statement) -> bytes:
    payer, document = statement.payer, Document("Statement of account")
    document.facts(
        {
            "To": f"{payer.name}\n{payer.postal_address}".strip(),
            "Period": f"{statement.first} to {statement.last}",
            "Balance": format_money(statement.closing),
        }
    )
    document.table(
        ["Date", "Item", "Amount", "Balance"],
        [
            (statement.first, "Opening balance", "", format_money(statement.opening)),
            *((day, label, *map(format_money, amounts)) for day, label, *amounts in statement.lines),
        ],
        widths=[1.2, 3.5, 1.3, 1.3],
        numeric=(2, 3),
        totals=[("", "Closing balance", "", format_money(statement.closing))],
    )
    if statement.open_invoices:
        document.heading("Open invoices")
        document.table(
            ["Invoice", "PO number", "Issued", "Due", "Total", "Still owed"],
            (
                (
                    each.number,
                    each.po,
                    each.issued_on,
                    each.due_on,
                    format_money(each.total),
                    format_money(owed),
                )
                for each, owed in statement.open_invoices
            ),
            numeric=(4, 5),
        )
        document.heading("By days overdue")
        aged = [*statement.aged.bands, statement.aged.unapplied]
        document.table(
            [*ageing.BANDS, "Unapplied"], [list(map(format_money, aged))], numeric=range(len(aged))
        )
    if statement.closing > 0 and (details := InvoiceSettings.current().payment_details):
        document.heading("How to pay")
        document.text(details)
    return document.render()


def send_statement(payer: Advertiser, first: date, last: date) -> None:
    if not (addresses := payer.addresses(Purpose.ACCOUNTS)):
        raise Refusal(f"{payer} has no address for its accounts. Add a contact first.")
    token = signing.dumps([payer.pk, str(first), str(last)], salt=__name__)
    link = mail.absolute_url(reverse("portal:shared_statement", args=[token]))
    statement = statement_of(payer, first, last)
    mail.send(addresses, "ooh_market/collecting/mail/statement.txt", statement=statement, link=link)


def send_statements() -> tuple[int, int]:
    """To all who owe something. Gives how many were sent, and how many have no address."""
    first, last = usual_days()
    owing = Advertiser.objects.in_bulk(
        [row.payer_id for row in ageing.ageing(last) if row.total > 0]
    ).values()
    reachable = [each for each in owing if each.addresses(Purpose.ACCOUNTS)]
    for payer in reachable:
        send_statement(payer, first, last)
    return len(reachable), len(owing) - len(reachable)


def statement_at(token: str) -> Statement | None:
    """The one that a mailed link names, while that link is good."""
    try:
        pk, *days = signing.loads(token, salt=__name__, max_age=LINK_GOOD_FOR)
    except signing.BadSignature:
        return None
    payer = Advertiser.objects.filter(pk=pk).first()
    return statement_of(payer, *map(date.fromisoformat, days)) if payer else None
