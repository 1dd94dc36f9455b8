"""A payer that has used up its credit takes no more faces off the market."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal

from billboards.delivery.promise import first_counted_days
from billboards.occupancy.windows import DAY
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.history import lines_of
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.totals import total_up
from waypost.core.models import Installation
from waypost.core.money import format_money, round_money
from waypost.errors import Refusal
from waypost.ledger.balances import balance, source_balances
from waypost.ledger.models import Account


def credit_used(payer: Advertiser) -> Decimal:
    """What it owes on invoices, what it has booked and is not invoiced yet, and what it has on hold."""
    owed = balance(Account.RECEIVABLE, party=payer) + balance(Account.UNBILLED_REVENUE, party=payer)
    contracts = Contract.objects.paid_by(payer)
    to_run = ContractLine.objects.exclude(end__lt=Installation.current().today())
    running = list(contracts.filter(status=Contract.Status.BOOKED, pk__in=to_run.values("contract")))
    posted = source_balances(Contract, [each.pk for each in running])
    for each in running:
        unbilled = (
            amount for (account, _), amount in posted[each.pk].items() if account == Account.UNBILLED_REVENUE
        )
        owed += max(_left_to_invoice(each) - sum(unbilled), Decimal(0))  # the ledger's part is counted above
    return owed + sum(_worth(each, lines_of(each)) for each in contracts.on_hold())


def check_credit(plan: Contract, lines: Sequence[ContractLine]) -> None:
    if (limit := _limit_of(plan.payer)) is not None:
        _check(plan, _worth(plan, lines), limit)


@contextmanager
def within_credit(contract: Contract) -> Iterator[None]:
    """Around an amendment, in its transaction. One that costs no more is never refused."""
    if (limit := _limit_of(contract.payer)) is None:
        yield
        return
    before = _worth(contract, lines_of(contract))
    yield
    if _worth(contract, lines_of(contract)) > before:
        _check(contract, Decimal(0), limit)  # it is stored, and so counts already


def _limit_of(payer: Advertiser) -> Decimal | None:
    return Advertiser.objects.values_list("credit_limit", flat=True).get(pk=payer.pk)


def _check(plan: Contract, more: Decimal, limit: Decimal) -> None:
    if (excess := credit_used(plan.payer) + more - limit) <= 0:
        return
    # The advertiser may be reading this, and an agency's figures are none of its business.
    by = f" by {format_money(excess)}" if plan.payer == plan.advertiser else ""
    raise Refusal(
        f"This would take {plan.payer} over its credit limit{by}. "
        "It can go ahead once more is paid, or the limit is raised."
    )


def _worth(contract: Contract, lines: Sequence[ContractLine]) -> Decimal:
    """A line without an end counts for one period."""
    totals = total_up(lines, contract.tax_percent)
    return totals.total + sum(totals.recurring.values())


def _left_to_invoice(contract: Contract) -> Decimal:
    """With tax. A line without an end always has one more period to come."""
    lines = lines_of(contract)
    counted = first_counted_days([line.flight for line in lines if line.flight])
    elsewhere = Decimal(0)
    for line in lines:
        if line.flight and line.start < (first := counted[line.flight.pk]):
            media = (line.end and line.basis.agreed(line.start, min(line.end, first - DAY))) or Decimal(0)
            elsewhere += media - contract.commission_on(media) + line.production_charge
    endless = {line.pk for line in lines if not line.end}
    invoiced = sum(
        row.amount + row.tax
        for row in contract.invoice_lines.exclude(contract_line=None, charge=None)
        if row.contract_line_id not in endless or row.kind == row.Kind.PRODUCTION
    )
    return _worth(contract, lines) - round_money(elsewhere * (100 + contract.tax_percent) / 100) - invoiced
