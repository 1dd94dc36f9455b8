"""What happens to every invoice and credit note: it is numbered, taxed, entered in the ledger and mailed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from django.db.models import Max

from ooh_market.advertisers.models import Advertiser, Purpose
from ooh_market.billing.credits import Left
from ooh_market.billing.drafts import period_of
from ooh_market.billing.models import ACCOUNT_OF, Invoice, InvoiceLine, InvoiceSettings, Unsent
from ooh_market.billing.payments import balance_fell
from waypost.cards.paying import takes_cards
from waypost.core import mail
from waypost.core.models import Installation
from waypost.core.money import places, round_money
from waypost.core.pdf import letterhead_of
from waypost.errors import Refusal
from waypost.ledger.models import Account
from waypost.ledger.posting import Transfer, lock_books, post


def issue(
    lines: list[InvoiceLine], payer: Advertiser, issued_on: date, payment_days: int, **fields: Any
) -> Invoice:
    installation = Installation.current()
    add_tax(lines, defaultdict(Left))
    period = period_of(lines)
    invoice = Invoice(
        payer=payer,
        buyer=f"{payer.name}\n{payer.postal_address}".strip(),
        issued_on=issued_on,
        payment_days=payment_days,
        due_on=issued_on + timedelta(days=payment_days),
        period_start=period.first,
        period_end=period.last,
        currency=installation.currency,
        locale=installation.locale,
        places=places(),
        **fields,
    )
    return _store(invoice, lines)


def correct(invoice: Invoice, lines: list[InvoiceLine], **fields: Any) -> Invoice:
    """Issue a credit note against it. The lines have their tax already."""
    same = ("contract", "payer", "po", "period_start", "period_end", "buyer", "currency", "locale", "places")
    fields |= {name: getattr(invoice, name) for name in same}
    return _store(Invoice(corrects=invoice, issued_on=Installation.current().today(), **fields), lines)


def add_tax(lines: Iterable[InvoiceLine], so_far: dict[Decimal, Left]) -> None:
    """On each rate's running total, so that credits which add up to an invoice return exactly its tax."""
    for line in lines:
        running = so_far[line.tax_percent]
        running.net += line.amount
        line.tax = round_money(running.net * line.tax_percent / 100) - running.tax
        running.tax += line.tax


def shared_out(amount: Decimal, weights: Sequence[Decimal]) -> Iterator[Decimal]:
    """In proportion, and in whole coins that add up to it."""
    whole, weight, given = sum(weights), Decimal(0), Decimal(0)
    for each in weights:
        weight += each
        so_far = amount if weight == whole else round_money(amount * weight / whole)
        yield so_far - given
        given = so_far


def addresses_for(invoice: Invoice) -> list[str]:
    return invoice.payer.addresses(Purpose.ACCOUNTS)


def send(invoice: Invoice, also_to: str = "") -> None:
    """To the payer's people, again if need be."""
    if not _mail(invoice, also_to):
        raise Refusal(f"{invoice.payer} has no address for invoices. Give one.")
    mark_as_sent([invoice])


def mark_as_sent(invoices: Iterable[Invoice]) -> None:
    Unsent.objects.filter(invoice__in=invoices).delete()


def _store(invoice: Invoice, lines: list[InvoiceLine]) -> Invoice:
    # A database sequence leaves gaps after a rollback. With the books held, the last number plus one is safe.
    lock_books()
    settings, is_invoice = InvoiceSettings.current(), invoice.corrects is None
    last = Invoice.objects.filter(corrects__isnull=is_invoice).aggregate(last=Max("sequence"))["last"]
    invoice.sequence = last + 1 if last else settings.first_number if is_invoice else 1
    prefix = settings.invoice_prefix if is_invoice else settings.credit_note_prefix
    while Invoice.objects.filter(number=f"{prefix}{invoice.sequence:05}").exists():  # as an opening balance
        invoice.sequence += 1
    invoice.number, invoice.seller = f"{prefix}{invoice.sequence:05}", letterhead_of(Installation.current())
    invoice.payment_details = settings.payment_details if is_invoice else ""
    rates = {line.tax_percent for line in lines}
    invoice.tax_percent = rates.pop() if len(rates) == 1 else None
    invoice.net, invoice.tax = sum(line.amount for line in lines), sum(line.tax for line in lines)
    invoice.commission, invoice.total = sum(line.commission for line in lines), invoice.net + invoice.tax
    invoice.save()
    for line in lines:
        line.invoice = invoice
    InvoiceLine.objects.bulk_create(lines)
    _post(invoice, lines)
    if invoice.corrects:
        balance_fell(invoice.corrects, invoice.issued_on)
    if not _mail(invoice):
        Unsent.objects.create(invoice=invoice)
    return invoice


def _mail(invoice: Invoice, also_to: str = "") -> bool:
    addresses = list(filter(None, [*addresses_for(invoice), also_to]))
    if not addresses:
        return False
    mail.send(
        addresses,
        "ooh_market/billing/mail/issued.txt",
        good_for=timedelta(days=30),
        invoice=invoice,
        takes_cards=takes_cards(),
    )
    return True


def _post(invoice: Invoice, lines: list[InvoiceLine]) -> None:
    """What a contract bills is deferred, until `accruals` makes it revenue.

    What is written by hand is revenue at once, and a credit for good comes off revenue.
    """
    original = invoice.corrects or invoice
    bill = partial(Transfer, Account.RECEIVABLE, item=original)
    transfers = [bill(Account.TAX, invoice.tax)]
    for line in lines:
        if line.contract_line_id or line.charge_id:
            transfers.append(bill(Account.DEFERRED_REVENUE, line.amount, line.face_id))
        elif line.kind == InvoiceLine.Kind.CREDIT and line.face_id:
            transfers.append(bill(Account.REVENUE_CREDITED, line.amount, line.face_id))
        elif line.kind == InvoiceLine.Kind.CREDIT:
            credited = original.lines.filter(tax_percent=line.tax_percent)
            faces, amounts = zip(*credited.values_list("face", "amount"), strict=True)
            parts = zip(shared_out(line.amount, amounts), faces, strict=True)
            transfers += [bill(Account.REVENUE_CREDITED, *each) for each in parts]
        else:
            transfers.append(bill(ACCOUNT_OF[line.kind], line.amount, line.face_id))
    is_correction = invoice.corrects is not None
    post(
        invoice,
        invoice.number,
        invoice.issued_on,
        transfers,
        party=invoice.payer,
        allow_fractions=is_correction,
    )
