"""Issuing what is due on contracts, and invoices that are written by hand."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from django.db import transaction

from billboards.delivery.freezing import freeze
from billboards.inventory.models import Face
from ooh_market.advertisers.models import Advertiser
from ooh_market.billing.accruals import accrue_contracts
from ooh_market.billing.corrections import issue_credits
from ooh_market.billing.drafts import billable_contracts, draft_invoices
from ooh_market.billing.issuing import issue
from ooh_market.billing.models import CreditWatch, Invoice, InvoiceLine
from ooh_market.billing.payments import apply_payments_of_cancelled
from ooh_market.billing.sources import catch_up, issue_dues, other_dues
from ooh_market.contracts.models import Contract
from waypost.core.batches import batched, giving_way
from waypost.core.models import Installation
from waypost.core.money import check_whole
from waypost.errors import Conflict, Refusal
from waypost.ledger.accruing import post_accrued

CONTRACTS_A_TRANSACTION = 50
MOST_WRITTEN_LINES = 200


def issue_invoice(contract: Contract, through: date, *, issued_on: date | None = None) -> Invoice:
    """Gives the latest invoice or, if only a credit was owed, the credit note."""
    if not (issued := issue_invoices([contract.pk], through, issued_on=issued_on)):
        raise Conflict(f"{contract.reference} has nothing to invoice through {through}.")
    return issued[-1]


@transaction.atomic
def issue_invoices(contract_ids: list[int], through: date, *, issued_on: date | None = None) -> list[Invoice]:
    """Credit what each contract is owed, and bill what is due by that day and is on no invoice."""
    issued_on = issued_on or Installation.current().today()
    _check_has_come(through, issued_on)
    # In id order, against deadlock.
    contracts = Contract.objects.select_for_update(no_key=True).filter(pk__in=contract_ids).order_by("pk")
    drafts = draft_invoices(through, contracts.values_list("pk", flat=True))
    issued, together = [], defaultdict(list)
    for draft in drafts:
        contract = draft.contract
        issued += issue_credits(draft.credits)
        if draft.invoices:
            freeze(draft.impressions)
        if not contract.payer.has_one_invoice:
            issued += [_issue_for_contracts(lines, issued_on) for lines in draft.invoices]
        elif draft.lines:  # an invoice has one due date
            together[contract.payer, contract.days_to_pay].extend(draft.lines)
    issued += [_issue_for_contracts(lines, issued_on) for lines in together.values()]
    accrue_contracts([draft.contract.pk for draft in drafts if draft.is_due])
    return issued


def issue_in_batches(contract_ids: Iterable[int], through: date) -> Iterator[tuple[int, list[Invoice]]]:
    """After each transaction, gives how many contracts it took and what it issued."""
    ids, together = set(contract_ids), defaultdict(list)
    for pk, payer in Contract.objects.billed_together():
        if pk in ids:
            ids.remove(pk)
            together[payer].append(pk)
    for batch in giving_way([*batched(sorted(ids), CONTRACTS_A_TRANSACTION), *together.values()]):
        yield len(batch), issue_invoices(batch, through)


def bill_everything(through: date) -> list[Invoice]:
    _check_has_come(through, Installation.current().today())
    catch_up()
    post_accrued()  # which also finds every credit that is owed
    ids = {*billable_contracts(through), *CreditWatch.objects.values_list("pk", flat=True)}
    on_contracts = [each for _, issued in issue_in_batches(ids, through) for each in issued]
    return on_contracts + issue_dues(other_dues(through))


def numbers_of(issued: list[Invoice]) -> str:
    """Of invoices and credit notes that were issued in one go, and so have consecutive ones."""
    series = [each for each in issued if not each.corrects_id], [each for each in issued if each.corrects_id]
    return " and ".join(
        each[0].number + (f" to {each[-1].number}" if each[1:] else "") for each in series if each
    )


def _check_has_come(through: date, today: date) -> None:
    if through > today:
        raise Refusal(f"{through} is still to come. To issue instalments earlier, change the billing terms.")


def _issue_for_contracts(lines: list[InvoiceLine], issued_on: date) -> Invoice:
    contracts = list(dict.fromkeys(line.contract for line in lines if line.contract))
    contract, orders = contracts[0], {each.po for each in contracts}
    fields: dict[str, Any] = {"contract": contract, "subject": _subject(contract)}
    if len(contracts) > 1:
        fields = {"subject": f"{len(contracts):,} contracts"}
        for line in lines:
            assert line.contract
            order = line.contract.po and f", PO {line.contract.po}"
            line.description = f"{_subject(line.contract)}{order}\n{line.description}"
    po = orders.pop() if len(orders) == 1 else ""
    invoice = issue(lines, contract.payer, issued_on, contract.days_to_pay, po=po, **fields)
    apply_payments_of_cancelled(invoice)
    return invoice


def _subject(contract: Contract) -> str:
    client = f", for {contract.advertiser}" if contract.advertiser != contract.payer else ""
    return (f"Contract {contract.reference}" + (contract.name and f", {contract.name}") + client)[:400]


class Written(NamedTuple):
    """A line of an invoice that is written by hand."""

    description: str
    amount: Decimal
    kind: str = InvoiceLine.Kind.OTHER
    tax_percent: Decimal | None = None
    """None is the installation's."""
    face: Face | None = None


@transaction.atomic
def write_invoice(
    payer: Advertiser,
    subject: str,
    lines: Sequence[Written],
    *,
    po: str = "",
    payment_days: int | None = None,
) -> Invoice:
    """For what no contract covers. It is revenue on the day that it is issued."""
    installation = Installation.current()
    today, by_rate, stored = installation.today(), defaultdict[Decimal, Decimal](Decimal), []
    for line in lines:
        check_whole(line.amount)
        rate = installation.tax_percent if line.tax_percent is None else line.tax_percent
        by_rate[rate] += line.amount
        fields = line._replace(tax_percent=rate)._asdict()
        stored.append(InvoiceLine(period_start=today, period_end=today, **fields))
    if not by_rate or min(by_rate.values()) <= 0:
        raise Refusal(
            "The lines at each tax rate must add up to more than zero. To give back, credit an invoice."
        )
    days = next(
        each for each in (payment_days, payer.payment_days, installation.payment_days) if each is not None
    )
    return issue(stored, payer, today, days, subject=subject, po=po)
