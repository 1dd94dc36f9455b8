"""Credit notes: for what is owed, for goodwill, for a make-good, and to cancel an invoice."""

from decimal import Decimal

from django.db import transaction

from ooh_market.billing.accruals import accrue_contracts
from ooh_market.billing.billed import billed_so_far
from ooh_market.billing.credits import credit_lines, left_to_credit
from ooh_market.billing.issuing import add_tax, correct, shared_out
from ooh_market.billing.models import Invoice, InvoiceLine
from ooh_market.billing.payments import locked
from ooh_market.contracts.history import record
from ooh_market.fulfilment.make_goods import recounted
from ooh_market.fulfilment.models import MakeGood
from waypost.accounts.models import User
from waypost.core.money import format_money, round_money
from waypost.errors import Conflict, Refusal


def issue_credits(owed: list[InvoiceLine]) -> list[Invoice]:
    """A credit note for each invoice that those lines name."""
    invoices = Invoice.objects.filter(pk__in={each.invoice_id for each in owed})
    lines = {invoice: [each for each in owed if each.invoice_id == invoice.pk] for invoice in invoices}
    return [_credit(invoice, its_own) for invoice, its_own in lines.items()]


@transaction.atomic
def issue_credit_note(
    invoice: Invoice, net: Decimal, reason: str, *, balance_seen: Decimal | None = None
) -> Invoice:
    """Give back an amount, before tax, for good: what it was for is not billed again.

    A credit that is owed on this invoice is settled first, so that the billing run does not give it twice.
    """
    invoice = locked(invoice, balance_seen)
    left = {rate: each.net for rate, each in left_to_credit([invoice.pk])[invoice.pk].items()}
    most = sum(left.values(), Decimal(0))
    if not 0 < net <= most or net != round_money(net):
        raise Refusal(
            f"Credit more than zero, in whole coins, and at most {invoice.written(most)} before tax."
        )
    reason, contract_ids, lines = _required(reason), invoice.contract_ids(), []
    for owed in credit_lines(billed_so_far(contract_ids), only=invoice):
        if part := min(net, -owed.amount):
            owed.commission = round_money(owed.commission * part / -owed.amount)
            owed.amount, owed.description, net = -part, f"{reason}\n{owed.description}", net - part
            left[owed.tax_percent] -= part
            lines.append(owed)
    same = {name: getattr(invoice, name) for name in ("contract", "period_start", "period_end")}
    lines += [
        InvoiceLine(kind=InvoiceLine.Kind.CREDIT, description=reason, amount=-part, tax_percent=rate, **same)
        for rate, part in zip(left, shared_out(net, list(left.values())), strict=True)
        if part
    ]
    note = _credit(invoice, lines)
    accrue_contracts(contract_ids)
    return note


@transaction.atomic
def credit_face(billed: InvoiceLine, net: Decimal, reason: str) -> Invoice:
    """Give back an amount for good on that line's invoice, off the revenue of its face alone."""
    invoice = locked(billed.invoice, None)
    if net > left_to_credit([invoice.pk])[invoice.pk][billed.tax_percent].net:
        raise Refusal(f"{invoice} has less than {invoice.written(net)} left to credit at that rate of tax.")
    same = {
        name: getattr(billed, name)
        for name in ("contract", "face", "period_start", "period_end", "tax_percent")
    }
    note = _credit(
        invoice, [InvoiceLine(kind=InvoiceLine.Kind.CREDIT, description=reason, amount=-net, **same)]
    )
    accrue_contracts(invoice.contract_ids())
    return note


@transaction.atomic
def cancel_invoice(invoice: Invoice, reason: str) -> Invoice:
    """Reverse it with a credit note. What a contract had on it can then be invoiced again."""
    invoice = locked(invoice, None)
    if invoice.credit_notes.exists():
        raise Conflict(f"{invoice} already has a credit note. Credit what is left of it instead.")
    lines = list(invoice.lines.all())
    for line in lines:
        line.pk, line._state.adding = None, True
        line.plays_by_creative = {pk: -plays for pk, plays in line.plays_by_creative.items()}
        for name in ("quantity", "amount", "commission", "tax"):
            setattr(line, name, -getattr(line, name))
    subject = f"Cancels invoice {invoice.number}: {_required(reason)}"
    note = correct(invoice, lines, subject=subject[:400], is_cancellation=True)
    accrue_contracts(invoice.contract_ids())
    return note


@transaction.atomic
def settle_by_credit(make_good: MakeGood, further: Decimal = Decimal(0), *, by: User | None) -> None:
    """What is missing is never charged, even if logs turn up. `further` is a credit note on top of that."""
    line = recounted(make_good).line
    make_good.status = MakeGood.Status.CREDITED
    make_good.save()
    detail = f"It ended {make_good}. You are not charged for them"
    detail += f", which takes {format_money(make_good.value)} off the price." if make_good.value else "."
    owed = credit_lines(billed_so_far([line.contract_id]))
    notes = issue_credits([each for each in owed if each.contract_line == line])
    detail += "".join(f" {note} gives back {format_money(-note.net)} that was billed." for note in notes)
    if further:
        invoices = Invoice.objects.of_contract(line.contract).filter(corrects=None)
        if not (invoice := next((each for each in invoices if creditable(each) >= further), None)):
            raise Refusal(f"No invoice of {line.contract.reference} has that much left to credit.")
        notes.append(issue_credit_note(invoice, further, f"Make-good: {make_good}"))
        detail += f" {notes[-1]} gives back a further {format_money(further)}."
    if notes:
        make_good.credit_note = notes[-1]
        make_good.save()
    accrue_contracts([line.contract_id])
    record(line.contract, "Made good by a credit", detail, by=by)


def creditable(invoice: Invoice) -> Decimal:
    """Before tax."""
    return sum((each.net for each in left_to_credit([invoice.pk])[invoice.pk].values()), Decimal(0))


def _credit(invoice: Invoice, lines: list[InvoiceLine]) -> Invoice:
    add_tax(lines, left_to_credit([invoice.pk])[invoice.pk])
    return correct(invoice, lines, subject=f"Credits invoice {invoice.number}")


def _required(reason: str) -> str:
    if not reason.strip():
        raise Refusal("Give a reason. It is printed on the credit note.")
    return reason.strip()
