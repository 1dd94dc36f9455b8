"""Revenue goes into the ledger on the day that it was earned, however late that becomes known.

An invoice credits deferred revenue. Each day's earnings, less commission, draw on that; any rest is unbilled.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any

from django.db import transaction

from billboards.delivery.matching import match_plays
from billboards.occupancy.windows import days_between
from ooh_market.billing.billed import Billed, billed_so_far
from ooh_market.billing.credits import settle_excesses
from ooh_market.billing.drafts import billable_contracts, billable_lines
from ooh_market.billing.instalments import Final, billed_in_advance, earns_production, final_prices
from ooh_market.billing.models import REVENUE_OF, CreditWatch, InvoiceLine
from ooh_market.contracts.models import Charge, Contract, ContractLine
from ooh_market.fulfilment.tallies import Tally, tally
from waypost.core.batches import batched, giving_way
from waypost.core.models import Installation
from waypost.core.money import round_money, smallest_unit
from waypost.ledger.accruing import Progress, accrual
from waypost.ledger.balances import source_balances
from waypost.ledger.models import Account, Entry, type_of
from waypost.ledger.posting import Accrued, Transfer, restate_all

CONTRACTS_A_TRANSACTION = 25
ByDay = dict[date, list[Transfer]]
Earning = tuple[date, Account, Decimal]
"""Commission is a negative one."""


@accrual
def accrue_revenue(progress: Progress) -> None:
    match_plays()  # a log may have come before its contract, and no worker have run since
    ids = billable_contracts(Installation.current().today())
    # Also those that no longer count, as after a cancellation on the first day.
    ids.update(
        Entry.objects.filter(source_type=type_of(Contract)).values_list("source_id", flat=True).distinct()
    )
    ids.update(InvoiceLine.objects.exclude(contract=None).order_by().values_list("contract", flat=True))
    batches = list(batched(sorted(ids), CONTRACTS_A_TRANSACTION))
    for done, batch in enumerate(giving_way(batches)):
        progress(done / len(batches))
        accrue_contracts(batch)


@transaction.atomic
def accrue_contracts(contract_ids: list[int]) -> None:
    """Bring their revenue up to today, and note which of them are owed a credit."""
    today = Installation.current().today()
    contracts = Contract.objects.select_for_update(no_key=True, of=["self"]).select_related(
        "advertiser", "agency"
    )
    locked = list(contracts.filter(pk__in=contract_ids).order_by("pk"))  # in id order, against deadlock
    counted = list(billable_lines(today).filter(contract__in=contract_ids))
    tallies = {each.line.pk: each for each in tally(counted, today)}
    billed, posted = billed_so_far(contract_ids), source_balances(Contract, contract_ids)
    finals = final_prices(tallies.values(), billed_in_advance(counted, billed))
    wanted: dict[int, ByDay] = defaultdict(lambda: defaultdict(list))

    def add(record: ContractLine | Charge, earnings: Iterable[Earning], rows: list[Any]) -> None:
        for day, transfer in _transfers(earnings, rows, record.face_id):
            wanted[record.contract_id][day].append(transfer)

    lines = ContractLine.with_dropped.filter(pk__in=tallies.keys() | billed.line_ids)
    for line in lines.select_related("contract"):
        earnings = _earnings(line, tallies.get(line.pk), finals.get(line.pk), billed)
        add(line, earnings, billed.media[line.pk] + billed.production[line.pk])
    for charge in Charge.objects.sold().filter(contract__in=contract_ids):
        earning = charge.day, REVENUE_OF[charge.kind], charge.owed
        add(charge, [earning] if charge.day <= today else [], billed.charges[charge.pk])
    credits, given = settle_excesses(billed, tallies.values())
    for each in given:  # it will never be earned, so the goodwill cost that much less
        transfer = Transfer(Account.REVENUE_CREDITED, Account.DEFERRED_REVENUE, each.amount, each.face_id)
        wanted[each.contract_id or 0][today].append(transfer)
    changed = [each for each in locked if _sums(wanted[each.pk]) != posted[each.pk]]
    restate_all([Accrued(each, each.reference, wanted[each.pk], each.payer) for each in changed])
    owed = {each.contract_id for each in credits}
    CreditWatch.objects.filter(contract__in=contract_ids).exclude(contract__in=owed).delete()
    CreditWatch.objects.bulk_create([CreditWatch(contract_id=pk) for pk in owed], ignore_conflicts=True)


def _transfers(
    earnings: Iterable[Earning], billed: list[Any], face_id: int | None
) -> Iterator[tuple[date, Transfer]]:
    earned: dict[date, list[tuple[Account, Decimal]]] = defaultdict(list)
    invoiced: dict[date, Decimal] = defaultdict(Decimal)
    for day, account, amount in earnings:
        earned[day].append((account, amount))
    for row in billed:
        invoiced[row.issued_on] += row.amount
    ahead = Decimal(0)  # earned less billed
    for day in sorted(earned.keys() | invoiced.keys()):
        was_unbilled = max(ahead, Decimal(0))
        ahead -= invoiced[day]
        for account, amount in earned[day]:
            ahead += amount
            yield day, Transfer(Account.DEFERRED_REVENUE, account, amount, face_id)
        if moved := max(ahead, Decimal(0)) - was_unbilled:
            yield day, Transfer(Account.UNBILLED_REVENUE, Account.DEFERRED_REVENUE, moved, face_id)


def _earnings(
    line: ContractLine, tallied: Tally | None, final: Final | None, billed: Billed
) -> Iterator[Earning]:
    # Days that were invoiced stay earned if go-live or `billed_through` is moved past them.
    go_live, elsewhere = Installation.current().go_live or date.min, line.contract.billed_through or date.min
    for row in billed.media[line.pk]:
        if row.period_end < go_live or row.period_end <= elsewhere:
            yield row.period_end, Account.MEDIA_REVENUE, row.amount + row.commission
            yield row.period_end, Account.COMMISSION, -row.commission
    by_day = earned_by_day(tallied) if tallied and tallied.delivered else {}
    if tallied and final and final.is_in_full:  # a shortfall within the tolerance is earned at the end
        last = max([tallied.last, *by_day])
        by_day[last] = by_day.get(last, Decimal(0)) + final.price - tallied.earned
    gross = commission = Decimal(0)
    for day, amount in sorted(by_day.items()):
        yield day, Account.MEDIA_REVENUE, amount
        if line.contract.commission_percent:
            gross, before = gross + amount, commission
            commission = line.contract.commission_on(gross)
            yield day, Account.COMMISSION, before - commission
    if tallied and earns_production(tallied, final):
        yield min(by_day), Account.PRODUCTION_REVENUE, round_money(line.production_charge)
    else:
        for row in billed.production[line.pk]:
            if row.period_start < go_live or row.period_start <= elsewhere:
                yield row.period_start, Account.PRODUCTION_REVENUE, row.amount


def earned_by_day(tallied: Tally) -> dict[date, Decimal]:
    """Shares `tallied.earned` out among the days with delivery, in one pass.

    A day earns what it delivered, at its own price, as far as that much had fallen due.
    """
    if tallied.line.is_guaranteed:
        return dict(tallied.amounts_by_day)
    delivered = +(tallied.delivered_by_day + tallied.made_good_by_day)
    stretches = tallied.basis.stretches(tallied) if tallied.earned else []
    prices = {each.first: each.price / each.promised for each in stretches if each.promised}
    smallest = smallest_unit()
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
