"""Issuing invoices and credit notes, and recording payments."""

from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import Max

from ooh_market.billing.drafts import Draft, draft_invoices
from ooh_market.billing.models import Invoice, InvoiceLine, InvoiceSettings, Payment
from ooh_market.contracts.history import lock
from ooh_market.contracts.models import Contract
from waypost.core import mail
from waypost.core.models import Installation
from waypost.core.money import round_money
from waypost.core.pdf import letterhead_of
from waypost.errors import Conflict, Refusal


def issue_invoice(contract: Contract, through: date, *, issued_on: date | None = None) -> Invoice:
    if not (invoices := issue_invoices([contract.pk], through, issued_on=issued_on)):
        raise Conflict(f"{contract.reference} has nothing to invoice through {through}.")
    return invoices[0]


@transaction.atomic
def issue_invoices(contract_ids: list[int], through: date, *, issued_on: date | None = None) -> list[Invoice]:
    """Bill each contract for what it delivered up to that day and is on no invoice yet, if anything."""
    issued_on = issued_on or Installation.current().today()
    if through > issued_on:
        raise Refusal(f"{through} is still to come. Invoices rest on what has been delivered.")
    # In id order, against deadlock.
    locked = Contract.objects.select_for_update(no_key=True).filter(pk__in=contract_ids).order_by("pk")
    drafts = draft_invoices(through, locked.values_list("pk", flat=True))
    return [_issue_draft(draft, issued_on) for draft in drafts if draft.net]


def numbers_of(invoices: list[Invoice]) -> str:
    """Of invoices that were issued together, and so have consecutive ones."""
    return invoices[0].number + (f" to {invoices[-1].number}" if invoices[1:] else "")


def _issue_draft(draft: Draft, issued_on: date) -> Invoice:
    installation, contract, advertiser = Installation.current(), draft.contract, draft.contract.advertiser
    return _issue(
        draft.lines,
        contract=contract,
        issued_on=issued_on,
        due_on=issued_on + timedelta(days=installation.payment_days),
        period_start=draft.period_start,
        period_end=draft.period_end,
        buyer=f"{advertiser.name}\n{advertiser.postal_address}".strip(),
        subject=f"Contract {contract.reference}" + (f", {contract.name}" if contract.name else ""),
        currency=installation.currency,
        locale=installation.locale,
        tax_percent=contract.tax_percent,
        tax=round_money(draft.net * contract.tax_percent / 100),
    )


@transaction.atomic
def issue_credit_note(
    invoice: Invoice, net: Decimal, reason: str, *, balance_seen: Decimal | None = None
) -> Invoice:
    """Give back an amount, before tax, for good: what it was for is not billed again."""
    invoice = _locked(invoice, balance_seen)
    left = creditable(invoice)
    if not 0 < net <= left or net != round_money(net):
        raise Refusal(
            f"Credit more than zero, in whole coins, and at most {invoice.written(left)} before tax."
        )
    # Tax on the running total, so that credits which add up to the invoice return exactly its tax.
    before, after = (round_money(each * invoice.tax_percent / 100) for each in (left, left - net))
    line = InvoiceLine(kind=InvoiceLine.Kind.CREDIT, description=_required(reason), amount=-net)
    return _correct(invoice, [line], tax=after - before, subject=f"Credits invoice {invoice.number}")


@transaction.atomic
def cancel_invoice(invoice: Invoice, reason: str) -> Invoice:
    """Reverse it with a credit note. Its plays and days can then be invoiced again."""
    invoice = _locked(invoice, None)
    if invoice.credited:
        raise Conflict(f"{invoice} already has a credit note. Credit what is left of it instead.")
    reversed_lines = [
        InvoiceLine(
            contract_line_id=line.contract_line_id,
            kind=line.kind,
            description=line.description,
            quantity=-line.quantity,
            plays_by_creative={pk: -plays for pk, plays in line.plays_by_creative.items()},
            amount=-line.amount,
        )
        for line in invoice.lines.all()
    ]
    subject = f"Cancels invoice {invoice.number}: {_required(reason)}"
    return _correct(invoice, reversed_lines, tax=-invoice.tax, subject=subject[:400])


@transaction.atomic
def record_payment(
    invoice: Invoice, amount: Decimal, day: date, reference: str = "", *, balance_seen: Decimal | None = None
) -> Payment:
    """A negative amount is a refund, or takes back a payment that was entered by mistake."""
    invoice = _locked(invoice, balance_seen)
    if amount > 0 and amount > invoice.balance:
        raise Refusal(f"Only {invoice.written(max(invoice.balance, Decimal(0)))} is still owed.")
    if not amount or -amount > invoice.paid:
        raise Refusal(f"Give an amount other than zero. At most {invoice.written(invoice.paid)} can go back.")
    return Payment.objects.create(invoice=invoice, amount=amount, day=day, reference=reference)


def creditable(invoice: Invoice) -> Decimal:
    """Before tax."""
    return invoice.net + sum(note.net for note in invoice.credit_notes.all())


def _locked(invoice: Invoice, balance_seen: Decimal | None) -> Invoice:
    if invoice.corrects_id:
        raise Refusal(f"{invoice} takes no payment or correction. Use the invoice that it credits.")
    lock(invoice.contract)
    fresh = Invoice.objects.with_balance().get(pk=invoice.pk)
    if balance_seen is not None and fresh.balance != balance_seen:  # as after a double click
        raise Conflict(f"The balance has just changed to {fresh.written(fresh.balance)}. Check it again.")
    return fresh


def _required(reason: str) -> str:
    if not reason.strip():
        raise Refusal("Give a reason. It is printed on the credit note.")
    return reason.strip()


def _correct(invoice: Invoice, lines: list[InvoiceLine], **fields: Any) -> Invoice:
    same = ("contract", "period_start", "period_end", "buyer", "currency", "locale", "tax_percent")
    fields |= {name: getattr(invoice, name) for name in same}
    return _issue(lines, corrects=invoice, issued_on=Installation.current().today(), **fields)


def _issue(lines: list[InvoiceLine], **fields: Any) -> Invoice:
    # A database sequence leaves gaps after a rollback. With this row held, the last number plus one is safe.
    settings, _ = InvoiceSettings.objects.select_for_update().get_or_create(pk=1)
    invoice = Invoice(seller=letterhead_of(Installation.current()), **fields)
    is_invoice = invoice.corrects is None
    last = Invoice.objects.filter(corrects__isnull=is_invoice).aggregate(last=Max("sequence"))["last"]
    invoice.sequence = last + 1 if last else settings.first_number if is_invoice else 1
    invoice.number = (
        f"{settings.invoice_prefix if is_invoice else settings.credit_note_prefix}{invoice.sequence:05}"
    )
    invoice.payment_details = settings.payment_details if is_invoice else ""
    invoice.net = sum(line.amount for line in lines)
    invoice.total = invoice.net + invoice.tax
    invoice.save()
    for line in lines:
        line.invoice = invoice
    InvoiceLine.objects.bulk_create(lines)
    mail.send(
        invoice.contract.advertiser.email_addresses(),
        "ooh_market/billing/mail/issued.txt",
        good_for=timedelta(days=30),
        invoice=invoice,
    )
    return invoice
