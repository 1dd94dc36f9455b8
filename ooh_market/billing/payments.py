"""Money received for invoices, paid back, or moved from a cancelled invoice to its successor."""

from datetime import date
from decimal import Decimal

from django.db import transaction

from ooh_market.billing.models import Invoice, InvoiceLine, Payment
from ooh_market.contracts.models import Contract
from waypost.core.models import Installation
from waypost.core.money import round_money
from waypost.errors import Conflict, Refusal
from waypost.ledger.models import Account
from waypost.ledger.posting import Transfer, lock_books, post


@transaction.atomic
def record_payment(
    invoice: Invoice, amount: Decimal, day: date, reference: str = "", *, balance_seen: Decimal | None = None
) -> Payment:
    """A negative amount is a refund, or takes back a payment that was entered by mistake."""
    invoice = locked(invoice, balance_seen)
    if day > Installation.current().today():
        raise Refusal(f"{day} is still to come. Record a payment once it has been made.")
    if amount > 0 and amount > invoice.balance:
        raise Refusal(f"Only {invoice.written(max(invoice.balance, Decimal(0)))} is still owed.")
    if not amount or -amount > invoice.paid:
        raise Refusal(f"Give an amount other than zero. At most {invoice.written(invoice.paid)} can go back.")
    if amount != round_money(amount) and amount != invoice.balance:
        raise Refusal(
            f"{invoice.currency} has no coin for {amount}. Give a whole number of its smallest unit."
        )
    payment = Payment.objects.create(invoice=invoice, amount=amount, day=day, reference=reference)
    _post(payment)
    return payment


def apply_payments_of_cancelled(invoice: Invoice) -> None:
    """Move to a new invoice what was paid on the contract's cancelled ones. Any rest waits on Today."""
    shared = InvoiceLine.objects.filter(contract__in=invoice.contract_ids(), invoice__is_cancellation=True)
    cancelled = invoice.payer.invoices.filter(pk__in=shared.values("invoice__corrects"))
    owed, day = invoice.total, invoice.issued_on
    for earlier in cancelled.with_balance().order_by("pk"):
        if (amount := min(-earlier.balance, owed)) > 0:
            taken = Payment.objects.create(
                invoice=earlier, amount=-amount, day=day, reference=f"Moved to {invoice.number}"
            )
            given = Payment.objects.create(
                invoice=invoice, amount=amount, day=day, reference=f"Moved from {earlier.number}"
            )
            _post(given, taken)  # in one entry, so that cash does not move
            owed -= amount


def locked(invoice: Invoice, balance_seen: Decimal | None) -> Invoice:
    """With its present balance, which stays so until the transaction ends."""
    if invoice.corrects_id:
        raise Refusal(f"{invoice} takes no payment or correction. Use the invoice that it credits.")
    contracts = Contract.objects.select_for_update(no_key=True).filter(pk__in=invoice.contract_ids())
    list(contracts.order_by("pk").values_list("pk"))  # before the books, and in id order, against deadlock
    lock_books()
    fresh = Invoice.objects.with_balance().get(pk=invoice.pk)
    if balance_seen is not None and fresh.balance != balance_seen:  # as after a double click
        raise Conflict(f"The balance has just changed to {fresh.written(fresh.balance)}. Check it again.")
    return fresh


def _post(payment: Payment, *others: Payment) -> None:
    post(
        payment,
        f"Payment for {payment.invoice.number}",
        payment.day,
        [
            Transfer(Account.CASH, Account.RECEIVABLE, each.amount, item=each.invoice)
            for each in (payment, *others)
        ],
        party=payment.invoice.payer,
        allow_fractions=True,
    )
