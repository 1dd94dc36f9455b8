"""A payer that has used up its credit takes no more faces off the market."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal

from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.history import lines_of
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.totals import total_up
from waypost.core.money import format_money
from waypost.errors import Refusal
from waypost.ledger.balances import balance
from waypost.ledger.models import Account


def credit_used(payer: Advertiser) -> Decimal:
    """What it owes on invoices, what has run and is not invoiced yet, and what it has on hold."""
    owed = balance(Account.RECEIVABLE, party=payer) + balance(Account.UNBILLED_REVENUE, party=payer)
    return owed + sum(_worth(each, lines_of(each)) for each in Contract.objects.paid_by(payer).on_hold())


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
    if (more := _worth(contract, lines_of(contract)) - before) > 0:
        _check(contract, more, limit)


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
