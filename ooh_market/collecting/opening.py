"""Opening balances: what payers owed in the old system. Each becomes an invoice, to be paid and chased."""

from datetime import date, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.models import Invoice, InvoiceLine, InvoiceSettings, Receipt
from ooh_market.collecting.receipts import receive
from ooh_market.imports.advertisers import find_or_create
from waypost.core.models import Installation
from waypost.core.money import check_whole, format_money, places
from waypost.core.pdf import letterhead_of
from waypost.errors import Refusal
from waypost.files.cells import fold
from waypost.ledger.models import Account
from waypost.ledger.posting import Transfer, lock_books, post

if TYPE_CHECKING:
    from waypost.files.batches import Batch

SUBJECT = "Balance brought forward"


def store_balances(batch: "Batch") -> None:
    rows = [(number, row) for number, row in batch.records() if row["balance"]]
    payers = find_or_create((row["payer"], "") for _, row in rows)
    lock_books()
    seen = set()
    for row_number, row in rows:
        payer = payers[fold(row["payer"])]
        number = row.get("number") or f"OPENING-{payer.pk}"
        try:
            if fold(number) in seen:
                raise Refusal("it is listed twice; give each of a payer's rows its own invoice number")
            seen.add(fold(number))
            is_new = bring_forward(payer, row["balance"], number, row.get("date"), row.get("due"))
        except Refusal as refusal:
            batch.reject([row_number], "", str(refusal))
        else:
            batch.count(new=is_new, unchanged=not is_new)


def bring_forward(
    payer: Advertiser, amount: Decimal, number: str, day: date | None = None, due: date | None = None
) -> bool:
    """With the books held. A negative amount is the payer's credit. Gives False if it was there already."""
    installation = Installation.current()
    today = installation.today()
    check_whole(amount)
    if earlier := _earlier(number):
        if earlier != (payer.pk, amount):
            raise Refusal(f"{number} is stored already, for {format_money(earlier[1])} or to another payer.")
        return False
    if day and day > today:
        raise Refusal(f"{day} is still to come.")
    days_to_pay = installation.payment_days if payer.payment_days is None else payer.payment_days
    if day is None:
        day = min(due or today, installation.go_live or today, today)
        due = due or day
    if amount < 0:
        receive(payer, -amount, day, number, source=Receipt.Source.OPENING)
    else:
        _store(payer, amount, number, day, due or day + timedelta(days_to_pay))
    return True


def _earlier(number: str) -> tuple[int | None, Decimal] | None:
    if invoice := Invoice.objects.filter(number=number).first():
        if not invoice.is_brought_forward:
            raise Refusal(f"Waypost has issued an invoice numbered {number} itself. Give this one a prefix.")
        return invoice.payer_id, invoice.total
    credit = Receipt.objects.filter(source=Receipt.Source.OPENING, reference=number).first()
    return (credit.payer_id, -credit.amount) if credit else None


def _store(payer: Advertiser, amount: Decimal, number: str, day: date, due: date) -> None:
    installation = Installation.current()
    untaxed: dict[str, Any] = {"period_start": day, "period_end": day, "tax_percent": 0, "tax": 0}
    invoice = Invoice.objects.create(
        number=number,
        sequence=0,
        payer=payer,
        issued_on=day,
        due_on=due,
        seller=letterhead_of(installation),
        buyer=f"{payer.name}\n{payer.postal_address}".strip(),
        subject=SUBJECT,
        payment_details=InvoiceSettings.current().payment_details,
        currency=installation.currency,
        locale=installation.locale,
        places=places(),
        net=amount,
        total=amount,
        **untaxed,
    )
    line = invoice.lines.create(kind=InvoiceLine.Kind.OTHER, description=SUBJECT, amount=amount, **untaxed)
    # Under its line, since whatever is entered under an invoice counts as billed.
    transfer = Transfer(Account.RECEIVABLE, Account.OPENING_BALANCES, amount, item=invoice)
    post(line, f"{number}, brought forward", day, [transfer], party=payer)


def balance_rows(first: date | None, last: date | None) -> list[tuple[Any, ...]]:
    days = (first or date.min, last or date.max)
    owed = Invoice.objects.filter(corrects=None, sequence=0, issued_on__range=days).order_by("pk")
    credits = Receipt.objects.filter(source=Receipt.Source.OPENING, day__range=days).order_by("pk")
    return [
        *owed.values_list("payer__name", "total", "number", "issued_on", "due_on"),
        *(
            (name, -amount, number, day, None)
            for name, amount, number, day in credits.values_list("payer__name", "amount", "reference", "day")
        ),
    ]
