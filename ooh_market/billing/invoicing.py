"""Issuing invoices and credit notes, and entering them in the ledger."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Max

from ooh_market.billing.accruals import accrue_contracts
from ooh_market.billing.credits import billed_so_far, credit_lines, left_to_credit
from ooh_market.billing.drafts import Draft, billable_lines, draft_invoices
from ooh_market.billing.models import CreditWatch, Invoice, InvoiceLine, InvoiceSettings
from ooh_market.billing.payments import apply_payments_of_cancelled, locked
from ooh_market.contracts.history import record
from ooh_market.contracts.models import Contract
from ooh_market.fulfilment.make_goods import recounted
from ooh_market.fulfilment.models import MakeGood
from waypost.accounts.models import User
from waypost.core import mail
from waypost.core.batches import batched, giving_way
from waypost.core.models import Installation
from waypost.core.money import format_money, round_money
from waypost.core.pdf import letterhead_of
from waypost.errors import Conflict, Refusal
from waypost.ledger.accruing import post_accrued
from waypost.ledger.models import Account
from waypost.ledger.posting import Transfer, lock_books, post

CONTRACTS_A_TRANSACTION = 50


def issue_invoice(contract: Contract, through: date, *, issued_on: date | None = None) -> Invoice:
    """Gives the invoice or, if only a credit was owed, the credit note."""
    if not (issued := issue_invoices([contract.pk], through, issued_on=issued_on)):
        raise Conflict(f"{contract.reference} has nothing to invoice through {through}.")
    return issued[-1]


@transaction.atomic
def issue_invoices(contract_ids: list[int], through: date, *, issued_on: date | None = None) -> list[Invoice]:
    """Credit what each contract is owed, and bill what it delivered up to that day and is on no invoice."""
    issued_on = issued_on or Installation.current().today()
    _check_has_come(through, issued_on)
    # In id order, against deadlock.
    contracts = Contract.objects.select_for_update(no_key=True).filter(pk__in=contract_ids).order_by("pk")
    issued = []
    for draft in draft_invoices(through, contracts.values_list("pk", flat=True)):
        for invoice in Invoice.objects.filter(pk__in={each.invoice_id for each in draft.credits}):
            issued.append(_credit(invoice, [each for each in draft.credits if each.invoice_id == invoice.pk]))
        if draft.has_invoice:
            issued.append(_issue_draft(draft, issued_on))
            apply_payments_of_cancelled(issued[-1])
    accrue_contracts(list({each.contract_id for each in issued}))
    return issued


def issue_in_batches(contract_ids: Iterable[int], through: date) -> Iterator[tuple[int, list[Invoice]]]:
    """After each transaction, gives how many contracts it took and what it issued."""
    for batch in giving_way(batched(sorted(contract_ids), CONTRACTS_A_TRANSACTION)):
        yield len(batch), issue_invoices(batch, through)


def bill_everything(through: date) -> list[Invoice]:
    _check_has_come(through, Installation.current().today())
    post_accrued()  # which also finds every credit that is owed
    ids = {*billable_lines(through).values_list("contract", flat=True)}
    ids.update(CreditWatch.objects.values_list("pk", flat=True))
    return [each for _, issued in issue_in_batches(ids, through) for each in issued]


def numbers_of(issued: list[Invoice]) -> str:
    """Of invoices and credit notes that were issued in one go, and so have consecutive ones."""
    series = [each for each in issued if not each.corrects_id], [each for each in issued if each.corrects_id]
    return " and ".join(
        each[0].number + (f" to {each[-1].number}" if each[1:] else "") for each in series if each
    )


def _check_has_come(through: date, today: date) -> None:
    if through > today:
        raise Refusal(f"{through} is still to come. Invoices rest on what has been delivered.")


def _issue_draft(draft: Draft, issued_on: date) -> Invoice:
    installation, contract, advertiser = Installation.current(), draft.contract, draft.contract.advertiser
    net = sum(line.amount for line in draft.lines)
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
        tax=round_money(net * contract.tax_percent / 100),
    )


@transaction.atomic
def issue_credit_note(
    invoice: Invoice, net: Decimal, reason: str, *, balance_seen: Decimal | None = None
) -> Invoice:
    """Give back an amount, before tax, for good: what it was for is not billed again.

    A credit that is owed on this invoice is settled first, so that the billing run does not give it twice.
    """
    invoice = locked(invoice, balance_seen)
    left = creditable(invoice)
    if not 0 < net <= left or net != round_money(net):
        raise Refusal(
            f"Credit more than zero, in whole coins, and at most {invoice.written(left)} before tax."
        )
    reason, lines = _required(reason), []
    for owed in credit_lines(billed_so_far([invoice.contract_id]), only=invoice):
        if part := min(net, -owed.amount):
            owed.amount, owed.description, net = -part, f"{reason}\n{owed.description}", net - part
            lines.append(owed)
    if net:
        lines.append(InvoiceLine(kind=InvoiceLine.Kind.CREDIT, description=reason, amount=-net))
    note = _credit(invoice, lines)
    accrue_contracts([invoice.contract_id])
    return note


def _credit(invoice: Invoice, lines: list[InvoiceLine]) -> Invoice:
    # Tax on the running total, so that credits which add up to the invoice return exactly its tax.
    left, net = creditable(invoice), sum(line.amount for line in lines)
    before, after = (round_money(each * invoice.tax_percent / 100) for each in (left, left + net))
    return _correct(invoice, lines, tax=after - before, subject=f"Credits invoice {invoice.number}")


@transaction.atomic
def cancel_invoice(invoice: Invoice, reason: str) -> Invoice:
    """Reverse it with a credit note. Its plays and days can then be invoiced again."""
    invoice = locked(invoice, None)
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
    note = _correct(invoice, reversed_lines, tax=-invoice.tax, subject=subject[:400], is_cancellation=True)
    accrue_contracts([invoice.contract_id])
    return note


def creditable(invoice: Invoice) -> Decimal:
    """Before tax."""
    return left_to_credit([invoice.pk])[invoice.pk]


def _required(reason: str) -> str:
    if not reason.strip():
        raise Refusal("Give a reason. It is printed on the credit note.")
    return reason.strip()


def _correct(invoice: Invoice, lines: list[InvoiceLine], **fields: Any) -> Invoice:
    same = ("contract", "period_start", "period_end", "buyer", "currency", "locale", "tax_percent")
    fields |= {name: getattr(invoice, name) for name in same}
    return _issue(lines, corrects=invoice, issued_on=Installation.current().today(), **fields)


def _issue(lines: list[InvoiceLine], **fields: Any) -> Invoice:
    # A database sequence leaves gaps after a rollback. With the books held, the last number plus one is safe.
    lock_books()
    settings = InvoiceSettings.current()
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
    _post(invoice, lines)
    mail.send(
        invoice.contract.advertiser.email_addresses(),
        "ooh_market/billing/mail/issued.txt",
        good_for=timedelta(days=30),
        invoice=invoice,
    )
    return invoice


def _post(invoice: Invoice, lines: list[InvoiceLine]) -> None:
    """What is billed is deferred, until `accruals` makes it revenue. A credit for good comes off revenue."""
    original = invoice.corrects or invoice
    bill = partial(Transfer, Account.RECEIVABLE, item=original)
    transfers = [bill(Account.TAX, invoice.tax)]
    for line in lines:
        if line.contract_line:
            transfers.append(bill(Account.DEFERRED_REVENUE, line.amount, line.contract_line.face_id))
        else:
            transfers += [bill(Account.REVENUE_CREDITED, *each) for each in _by_face(line.amount, original)]
    party, is_correction = invoice.contract.advertiser, invoice.corrects is not None
    post(invoice, invoice.number, invoice.issued_on, transfers, party=party, allow_fractions=is_correction)


def _by_face(amount: Decimal, invoice: Invoice) -> Iterator[tuple[Decimal, int]]:
    """Shared out as the invoice's lines are."""
    weight = given = Decimal(0)
    for face_id, billed in invoice.lines.values_list("contract_line__face", "amount"):
        weight += billed
        part = round_money(amount * weight / invoice.net) - given
        given += part
        yield part, face_id


@transaction.atomic
def settle_by_credit(make_good: MakeGood, further: Decimal = Decimal(0), *, by: User | None) -> None:
    """What is missing is never billed, even if logs turn up. `further` is a credit note on top of that."""
    line = recounted(make_good).line
    detail = f"It ended {make_good}. You are not charged for them"
    detail += f", which takes {format_money(make_good.value)} off the price." if make_good.value else "."
    if further:
        invoices = line.contract.invoices.filter(corrects=None)
        if not (invoice := next((each for each in invoices if creditable(each) >= further), None)):
            raise Refusal(f"No invoice of {line.contract.reference} has that much left to credit.")
        make_good.credit_note = issue_credit_note(invoice, further, f"Make-good: {make_good}")
        detail += f" {make_good.credit_note} gives back a further {format_money(further)}."
    make_good.status = MakeGood.Status.CREDITED
    make_good.save()
    record(line.contract, "Made good by a credit", detail, by=by)
