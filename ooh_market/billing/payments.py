"""What settles an invoice: payments, those moved from a cancelled invoice, and write-offs."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

from django.db import transaction
from django.db.models import QuerySet

from ooh_market.billing.credits import Left, left_to_credit
from ooh_market.billing.models import Invoice, InvoiceLine, Payment, Receipt, WriteOff
from ooh_market.contracts.models import Contract
from ooh_market.pricing.runs import DAY
from waypost.cards.paying import withdraw
from waypost.core.models import Installation
from waypost.core.money import check_whole, round_money
from waypost.errors import Conflict, Refusal
from waypost.ledger.models import Account
from waypost.ledger.months import closed_through
from waypost.ledger.posting import Transfer, lock_books, post


@transaction.atomic
def record_payment(
    invoice: Invoice, amount: Decimal, day: date, reference: str = "", *, balance_seen: Decimal | None = None
) -> Payment:
    """A negative amount is a refund, or takes back a payment that was entered by mistake."""
    invoice = locked(invoice, balance_seen)
    check_has_come(day)
    if not amount or -amount > invoice.paid:
        raise Refusal(f"Give an amount other than zero. At most {invoice.written(invoice.paid)} can go back.")
    check_payable(invoice, amount)
    return enter(Payment(invoice=invoice, amount=amount, day=day, reference=reference))


def check_has_come(day: date) -> None:
    if day > Installation.current().today():
        raise Refusal(f"{day} is still to come. Record a payment once it has been made.")


def payable(invoice: Invoice) -> Decimal:
    """What was written off may yet be paid."""
    return max(invoice.balance + invoice.written_off, Decimal(0))


def check_payable(invoice: Invoice, amount: Decimal) -> None:
    if amount > payable(invoice):
        raise Refusal(f"Only {invoice.written(payable(invoice))} is still owed on {invoice.number}.")
    if amount != invoice.balance:  # an old invoice may have fractions
        check_whole(amount)


def enter(payment: Payment, *others: Payment) -> Payment:
    """Store payments that have been checked, with the books held. They share one entry."""
    transfers = []
    for each in (payment, *others):
        each.reference = each.reference[:200]
        each.save()
        transfers.append(Transfer(Account.CASH, Account.RECEIVABLE, each.amount, item=each.invoice))
        if each.receipt:  # whose cash is in the ledger already
            transfers.append(Transfer(Account.RECEIVABLE, Account.CASH, each.amount, item=each.receipt))
    invoice = payment.invoice
    post(
        payment,
        f"Payment for {invoice.number}",
        payment.day,
        transfers,
        party=invoice.payer,
        allow_fractions=True,
    )
    if payment.amount > 0:
        balance_fell(invoice, payment.day)
    return payment


def balance_fell(invoice: Invoice, day: date) -> None:
    """Undo a write-off that has been paid or credited after all, and close a card page that asks too much."""
    withdraw(invoice)
    if last := invoice.write_offs.last():
        invoice = Invoice.objects.with_balance().get(pk=invoice.pk)
        # The accountant's files go by this day, and those of a closed month have been sent.
        closed = closed_through()
        day = max(day, last.day, closed + DAY if closed else day)
        if (amount := min(invoice.written_off, -invoice.balance)) > 0:
            _write_off(invoice, -amount, day, "Paid or credited after all")
        elif len(_by_rate(invoice, Decimal(0))) > 1:  # or tax that was credited would be taken back twice
            _write_off(invoice, Decimal(0), day, "Moved between tax rates after a credit note")


def shares(payments: QuerySet[Payment], by: str) -> dict[int, Decimal]:
    """Their sums by `invoice` or `receipt`, oldest first, without zeros. SQLite would add them as floats."""
    sums: dict[int, Decimal] = defaultdict(Decimal)
    for pk, amount in payments.order_by("pk").values_list(by, "amount"):
        sums[pk] += amount
    return {pk: amount for pk, amount in sums.items() if amount}


def where_from(invoice: Invoice, amount: Decimal) -> list[tuple[Receipt | None, Decimal]]:
    """That much of what it was paid, by receipt and latest first. None stands for payments without one."""
    parts: list[tuple[Receipt | None, Decimal]] = []
    for pk, share in reversed(shares(invoice.payments.exclude(receipt=None), "receipt").items()):
        if (part := min(amount, share)) > 0:
            parts.append((Receipt.objects.get(pk=pk), part))
            amount -= part
    return [*parts, (None, amount)] if amount > 0 else parts


def apply_payments_of_cancelled(invoice: Invoice) -> None:
    """Move to a new invoice what was paid on the contract's cancelled ones. Any rest waits on Today."""
    shared = InvoiceLine.objects.filter(contract__in=invoice.contract_ids(), invoice__is_cancellation=True)
    if cancelled := set(shared.order_by().values_list("invoice__corrects", flat=True)):
        apply_payments_of(cancelled, invoice)


def apply_payments_of(cancelled: set[int], invoice: Invoice) -> None:
    owed, day = invoice.total, invoice.issued_on
    for earlier in invoice.payer.invoices.filter(pk__in=cancelled).with_balance().order_by("pk"):
        for receipt, amount in where_from(earlier, min(-earlier.balance, owed)):
            same = {"receipt": receipt, "day": day}
            enter(  # in one entry, so that cash does not move
                Payment(invoice=invoice, amount=amount, reference=f"Moved from {earlier.number}", **same),
                Payment(invoice=earlier, amount=-amount, reference=f"Moved to {invoice.number}", **same),
            )
            owed -= amount


@transaction.atomic
def write_off(
    invoice: Invoice, amount: Decimal, reason: str, *, balance_seen: Decimal | None = None
) -> WriteOff:
    """Give up on it, as a bad debt. The payer is not told. A negative amount takes a write-off back."""
    invoice = locked(invoice, balance_seen)
    if not reason.strip():
        raise Refusal("Give a reason.")
    if not amount or not -invoice.written_off <= amount <= max(invoice.balance, Decimal(0)):
        raise Refusal(
            f"{invoice.written(max(invoice.balance, Decimal(0)))} can be written off, "
            f"and {invoice.written(invoice.written_off)} taken back."
        )
    if amount not in (invoice.balance, -invoice.written_off):
        check_whole(amount)
    return _write_off(invoice, amount, Installation.current().today(), reason.strip())


def _write_off(invoice: Invoice, amount: Decimal, day: date, reason: str) -> WriteOff:
    taxes = [[str(rate), str(part.net), str(part.tax)] for rate, part in _by_rate(invoice, amount).items()]
    record = WriteOff.objects.create(
        invoice=invoice, amount=amount, stored_taxes=taxes, day=day, reason=reason
    )
    transfers = [
        Transfer(Account.BAD_DEBTS, Account.RECEIVABLE, amount - record.tax, item=invoice),
        Transfer(Account.TAX, Account.RECEIVABLE, record.tax, item=invoice),
    ]
    post(record, str(record), day, transfers, party=invoice.payer, allow_fractions=True)
    return record


def _by_rate(invoice: Invoice, amount: Decimal) -> dict[Decimal, Left]:
    """A further write-off's shares. All together hold the same share of each rate that the credit notes left.

    So writing off the whole takes back exactly its tax, and undoing a write-off leaves none behind.
    """
    parts: dict[Decimal, Left] = defaultdict(Left)
    for earlier in WriteOff.objects.filter(invoice=invoice):
        amount += earlier.amount
        for each in earlier.taxes:
            parts[each.percent].net -= each.net
            parts[each.percent].tax -= each.tax
    standing = {rate: left for rate, left in left_to_credit([invoice.pk])[invoice.pk].items() if left.net > 0}
    whole = sum(left.net + left.tax for left in standing.values())
    for rate, left in sorted(standing.items(), reverse=True):
        gross = left.net + left.tax
        share = amount if gross == whole else round_money(amount * gross / whole)
        tax = round_money(share * left.tax / gross)
        parts[rate].net += share - tax
        parts[rate].tax += tax
        amount, whole = amount - share, whole - gross
    parts[Decimal(0)].net += amount  # nothing, unless credit notes have left nothing of the invoice
    return {rate: part for rate, part in parts.items() if part.net or part.tax}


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
