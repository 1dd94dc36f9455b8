"""Revenue goes into the ledger on the day that it was earned, however late that becomes known.

An invoice credits deferred revenue. Each day's earnings draw on that, and any rest is unbilled.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any

from django.db import transaction

from billboards.occupancy.windows import days_between
from ooh_market.billing.credits import billed_so_far, settle_excesses
from ooh_market.billing.drafts import billable_lines
from ooh_market.billing.models import CreditWatch, Invoice, InvoiceLine
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.fulfilment.tallies import Tally, tally
from waypost.core.batches import batched, giving_way
from waypost.core.models import Installation
from waypost.core.money import round_money
from waypost.ledger.accruing import Progress, accrual
from waypost.ledger.balances import source_balances
from waypost.ledger.models import Account, Entry, type_of
from waypost.ledger.posting import Transfer, restate

CONTRACTS_A_TRANSACTION = 25
ByDay = dict[date, list[Transfer]]


@accrual
def accrue_revenue(progress: Progress) -> None:
    today = Installation.current().today()
    ids = set(billable_lines(today).order_by().values_list("contract", flat=True))
    # Also those that no longer count, as after a cancellation on the first day.
    ids.update(
        Entry.objects.filter(source_type=type_of(Contract)).values_list("source_id", flat=True).distinct()
    )
    ids.update(Invoice.objects.order_by().values_list("contract", flat=True))
    batches = list(batched(sorted(ids), CONTRACTS_A_TRANSACTION))
    for done, batch in enumerate(giving_way(batches)):
        progress(done / len(batches))
        accrue_contracts(batch)


@transaction.atomic
def accrue_contracts(contract_ids: list[int]) -> None:
    """Bring their revenue up to today, and note which of them are owed a credit."""
    today = Installation.current().today()
    contracts = Contract.objects.select_for_update(no_key=True, of=["self"]).select_related("advertiser")
    locked = list(contracts.filter(pk__in=contract_ids).order_by("pk"))  # in id order, against deadlock
    counted = billable_lines(today).filter(contract__in=contract_ids)
    tallies = {each.line.pk: each for each in tally(list(counted), today)}
    billed, posted = billed_so_far(contract_ids), source_balances(Contract, contract_ids)
    wanted: dict[int, ByDay] = defaultdict(lambda: defaultdict(list))
    for line in ContractLine.objects.filter(pk__in=tallies.keys() | billed.keys()).select_related("contract"):
        for day, transfer in _transfers(line, tallies.get(line.pk), billed.get(line.pk, [])):
            wanted[line.contract_id][day].append(transfer)
    credits, given = settle_excesses(billed, tallies.values())
    for line, amount in given.items():  # it will never be earned, so the goodwill cost that much less
        transfer = Transfer(Account.DEFERRED_REVENUE, Account.REVENUE_CREDITED, amount, line.face_id)
        wanted[line.contract_id][today].append(transfer)
    for contract in locked:
        if _sums(wanted[contract.pk]) != posted[contract.pk]:
            restate(contract, contract.reference, wanted[contract.pk], party=contract.advertiser)
    owed = {each.contract_line.contract_id for each in credits if each.contract_line}
    CreditWatch.objects.filter(contract__in=contract_ids).exclude(contract__in=owed).delete()
    CreditWatch.objects.bulk_create([CreditWatch(contract_id=pk) for pk in owed], ignore_conflicts=True)


def _transfers(
    line: ContractLine, tallied: Tally | None, billed: list[Any]
) -> Iterator[tuple[date, Transfer]]:
    earned: dict[date, list[tuple[Account, Decimal]]] = defaultdict(list)
    invoiced: dict[date, Decimal] = defaultdict(Decimal)
    for day, account, amount in _earnings(line, tallied, billed):
        earned[day].append((account, amount))
    for row in billed:
        invoiced[row.issued_on] += row.amount
    ahead = Decimal(0)  # earned less billed
    for day in sorted(earned.keys() | invoiced.keys()):
        was_unbilled = max(ahead, Decimal(0))
        ahead -= invoiced[day]
        for account, amount in earned[day]:
            ahead += amount
            yield day, Transfer(Account.DEFERRED_REVENUE, account, amount, line.face_id)
        if moved := max(ahead, Decimal(0)) - was_unbilled:
            yield day, Transfer(Account.UNBILLED_REVENUE, Account.DEFERRED_REVENUE, moved, line.face_id)


def _earnings(
    line: ContractLine, tallied: Tally | None, billed: list[Any]
) -> Iterator[tuple[date, Account, Decimal]]:
    # Days that were invoiced stay earned if go-live or `billed_through` is moved past them.
    go_live, elsewhere = Installation.current().go_live or date.min, line.contract.billed_through or date.min
    counts_production = bool(tallied and tallied.delivered and tallied.first == line.start)
    for row in billed:
        if row.kind == InvoiceLine.Kind.PRODUCTION:
            if not counts_production and (row.period_start < go_live or row.period_start <= elsewhere):
                yield row.period_start, Account.PRODUCTION_REVENUE, row.amount
        elif row.period_end < go_live or row.period_end <= elsewhere:
            yield row.period_end, Account.MEDIA_REVENUE, row.amount
    if tallied and tallied.delivered:
        by_day = earned_by_day(tallied)
        yield from ((day, Account.MEDIA_REVENUE, amount) for day, amount in by_day.items())
        if counts_production:
            yield min(by_day), Account.PRODUCTION_REVENUE, round_money(line.production_charge)


def earned_by_day(tallied: Tally) -> dict[date, Decimal]:
    """Shares `tallied.earned` out among the days with delivery, in one pass.

    A day earns what it delivered, at its own price, as far as that much had fallen due.
    """
    delivered = +(tallied.delivered_by_day + tallied.made_good_by_day)
    stretches = tallied.basis.stretches(tallied) if tallied.earned else []
    prices = {each.first: each.price / each.promised for each in stretches if each.promised}
    smallest = Decimal(1).scaleb(int(round_money(Decimal(1)).as_tuple().exponent))
    unit, by_day, so_far = Fraction(smallest), {}, Decimal(0)
    price = due = worth = Fraction(0)
    for day in days_between(tallied.first, max(delivered)):
        price = prices[day] / unit if day in prices else price
        due += price * tallied.promise.on(day)
        if day in delivered:
            worth += price * delivered[day]
            reached = min((2 * min(worth, due) + 1) // 2 * smallest, tallied.earned)
            by_day[day], so_far = reached - so_far, reached
    by_day[max(delivered)] += tallied.earned - so_far
    return by_day


def _sums(by_day: ByDay) -> dict[tuple[str, Any], Decimal]:
    sums: dict[tuple[str, Any], Decimal] = defaultdict(Decimal)
    for transfers in by_day.values():
        for each in transfers:
            sums[each.debit, each.face_id] += each.amount
            sums[each.credit, each.face_id] -= each.amount
    return {place: amount for place, amount in sums.items() if amount}
