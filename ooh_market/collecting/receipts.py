"""Money that arrives in one sum: saying whose it is, sharing it among invoices, and paying it back.

Every balance changes under the books' lock, so that is the only one taken here.
"""

from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from django.db import transaction

from ooh_market.advertisers.models import Advertiser
from ooh_market.billing import payments
from ooh_market.billing.models import Invoice, Payment, Receipt
from ooh_market.collecting.models import Repayment
from waypost.cards.paying import refund
from waypost.core.models import Installation
from waypost.core.money import check_whole, format_money
from waypost.errors import Conflict, Refusal
from waypost.ledger.models import Account
from waypost.ledger.posting import Transfer, lock_books, post, restate

Source = Receipt.Source
Split = Mapping[Invoice, Decimal]


@transaction.atomic
def receive(
    payer: Advertiser | None, amount: Decimal, day: date, reference: str = "", **fields: Any
) -> Receipt:
    """Enter it on the payer's account or, without one, as unidentified."""
    payments.check_has_come(day)
    check_whole(amount)
    if amount <= 0:
        raise Refusal("A receipt is for more than zero.")
    lock_books()
    fields = {"source": Source.HAND} | fields
    return _save(Receipt(payer=payer, amount=amount, day=day, reference=reference, **fields))


def open_invoices(payer: Advertiser) -> Any:
    """Oldest first."""
    return Invoice.objects.with_balance().filter(payer=payer, balance__gt=0).order_by("due_on", "pk")


def in_turn(amount: Decimal, invoices: Iterable[Invoice]) -> dict[Invoice, Decimal]:
    """Each invoice takes what it is owed, until nothing is left."""
    split = {}
    for invoice in invoices:
        if (part := min(amount, payments.payable(invoice))) > 0:
            split[invoice], amount = part, amount - part
    return split


@transaction.atomic
def allocate(receipt: Receipt, split: Split, *, unapplied_seen: Decimal | None = None) -> None:
    """What is left over stays unapplied, to its payer's credit."""
    receipt = _locked(receipt, unapplied_seen)
    if receipt.payer is None:
        raise Refusal("Say who paid it first.")
    if not split or min(split.values()) <= 0:
        raise Refusal("Give an amount above zero for at least one invoice.")
    if sum(split.values()) > receipt.unapplied:
        raise Refusal(f"Only {format_money(receipt.unapplied)} of it is left to apply.")
    for chosen, amount in split.items():
        invoice = Invoice.objects.with_balance().get(pk=chosen.pk)
        if invoice.corrects_id or invoice.payer_id != receipt.payer_id:
            raise Refusal(f"{invoice.number} is not an invoice to {receipt.payer}.")
        payments.check_payable(invoice, amount)
        _apply(receipt, invoice, amount, receipt.day, receipt.reference)


@transaction.atomic
def identify(receipt: Receipt, payer: Advertiser) -> None:
    receipt = _locked(receipt)
    if receipt.payer:
        raise Conflict(f"It has been matched to {receipt.payer} already.")
    receipt.payer, receipt.is_set_aside, receipt.doubt, receipt.suggestion = payer, False, "", None
    _save(receipt)


@transaction.atomic
def match(receipt: Receipt, invoice: Invoice) -> None:
    """It is from that invoice's payer, and pays as much of that invoice as it can."""
    identify(receipt, invoice.payer)
    pay_as_far_as_it_goes(receipt, [invoice.pk])


def pay_as_far_as_it_goes(receipt: Receipt, invoice_ids: list[int]) -> None:
    invoices = Invoice.objects.with_balance().filter(pk__in=invoice_ids).order_by("due_on", "pk")
    if split := in_turn(_locked(receipt).unapplied, invoices):
        allocate(receipt, split)


@transaction.atomic
def set_aside(receipt: Receipt) -> None:
    """It leaves the ledger, but is kept, so that the same bank file does not bring it back."""
    receipt = _locked(receipt)
    if receipt.payer:
        raise Conflict(f"It has been matched to {receipt.payer}. Undo that first.")
    receipt.is_set_aside = True
    _save(receipt)


@transaction.atomic
def take_off_invoices(receipt: Receipt) -> None:
    """So that it can be applied differently."""
    receipt = _locked(receipt)
    for invoice, share in applied_to(receipt).items():
        if share > invoice.paid:
            raise Refusal(f"Some of it was refunded on {invoice.number}. Take that refund back first.")
        _apply(receipt, invoice, -share, receipt.day, "Applied in error")


@transaction.atomic
def unmatch(receipt: Receipt) -> None:
    """It was not that payer's after all, and waits again."""
    receipt = _locked(receipt)
    if receipt.source not in (Source.HAND, Source.BANK) or receipt.repayments.exists():
        raise Refusal(
            "Only a receipt from the bank or by hand, of which nothing has gone back, can be undone."
        )
    take_off_invoices(receipt)
    receipt.payer, receipt.doubt = None, "Its matching was undone."
    _save(receipt)


@transaction.atomic
def put_on_account(invoice: Invoice, *, balance_seen: Decimal | None = None) -> Receipt:
    """Free what was overpaid on an invoice, to be applied to another or paid back. Gives where it went."""
    invoice, today = payments.locked(invoice, balance_seen), Installation.current().today()
    if not (parts := payments.where_from(invoice, min(-invoice.balance, invoice.paid))):
        raise Conflict(f"Nothing is overpaid on {invoice.number}.")
    for receipt, amount in parts:
        receipt = receipt or Receipt.objects.create(
            payer=invoice.payer, amount=0, day=today, source=Source.OVERPAID, reference=invoice.number
        )
        _apply(receipt, invoice, -amount, today, "Put on account")
    return receipt  # type: ignore[return-value]


@transaction.atomic
def pay_back(receipt: Receipt, amount: Decimal, day: date, reference: str = "") -> None:
    """Record that some of what is unapplied was returned, by the operator's own bank."""
    receipt = _locked(receipt)
    payments.check_has_come(day)
    if not 0 < amount <= receipt.unapplied:
        raise Refusal(
            f"Give more than zero, and at most the {format_money(receipt.unapplied)} that is unapplied."
        )
    if day < receipt.day:
        raise Refusal(f"It only arrived on {receipt.day}.")
    went_back(receipt, amount, day, reference)


@transaction.atomic
def refund_to_card(receipt: Receipt, amount: Decimal, key: str) -> None:
    """It leaves the ledger once Stripe has accepted it. The same `key` again asks for nothing more."""
    receipt = _locked(receipt)
    if not receipt.card_payment:
        raise Refusal("It was not paid by card.")
    # Some of it may have been paid back by the operator's own bank, of which Stripe knows nothing.
    held = receipt.unapplied + sum(min(share, each.paid) for each, share in applied_to(receipt).items())
    if amount > held and not receipt.card_payment.refunds.filter(key=key).exists():
        raise Refusal(f"Only {format_money(held)} of it has not gone back yet.")
    refund(receipt.card_payment, amount, key)


def went_back(receipt: Receipt, amount: Decimal, day: date, reference: str) -> list[Invoice]:
    """Past what is unapplied, it comes off invoices, the overpaid ones first. Gives those."""
    lacking, applied, reopened = amount - _locked(receipt).unapplied, applied_to(receipt), []
    for invoice in sorted(applied, key=lambda each: (each.balance >= 0, -each.pk)):
        if (part := min(lacking, applied[invoice])) > 0:
            _apply(receipt, invoice, -part, day, reference)
            lacking -= part
            reopened.append(invoice)
    repayment = Repayment.objects.create(receipt=receipt, amount=amount, day=day, reference=reference)
    transfer = Transfer(Account.RECEIVABLE, Account.CASH, amount, item=receipt)
    post(repayment, str(repayment), day, [transfer], party=receipt.payer)
    return reopened


def applied_to(receipt: Receipt) -> dict[Invoice, Decimal]:
    shares = payments.shares(receipt.payments.all(), "invoice")
    invoices = Invoice.objects.with_balance().filter(pk__in=list(shares)).order_by("pk")
    return {each: shares[each.pk] for each in invoices if shares[each.pk] > 0}


def _apply(receipt: Receipt, invoice: Invoice, amount: Decimal, day: date, reference: str) -> None:
    # Never before the invoice, or before an earlier use of the receipt: no day's ageing may go negative.
    latest = receipt.payments.values_list("day", flat=True).last() or day
    day = max(day, invoice.issued_on, latest)
    payments.enter(Payment(invoice=invoice, receipt=receipt, amount=amount, day=day, reference=reference))


def _locked(receipt: Receipt, unapplied_seen: Decimal | None = None) -> Receipt:
    lock_books()
    fresh = Receipt.objects.with_unapplied().get(pk=receipt.pk)
    if unapplied_seen is not None and fresh.unapplied != unapplied_seen:
        raise Conflict(
            f"What is unapplied has just changed to {format_money(fresh.unapplied)}. Check it again."
        )
    return fresh


def _save(receipt: Receipt) -> Receipt:
    """Bring the ledger into line with whose it now is."""
    receipt.save()
    debit = Account.OPENING_BALANCES if receipt.source == Source.OPENING else Account.CASH
    credit = Account.RECEIVABLE if receipt.payer else Account.UNIDENTIFIED
    transfers = [] if receipt.is_set_aside else [Transfer(debit, credit, receipt.amount, item=receipt)]
    restate(receipt, str(receipt), {receipt.day: transfers}, party=receipt.payer)
    return receipt
