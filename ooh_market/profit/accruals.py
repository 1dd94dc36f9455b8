"""Priced history: days that the old system billed are revenue too, against the opening balances.

Nobody owes anything for them. They count toward profit, and toward a landlord's share.
"""

from collections import defaultdict
from datetime import date
from decimal import Decimal

from django.db import transaction
from django.db.models import Q

from billboards.delivery.promise import first_counted_days
from billboards.occupancy.windows import DAY
from ooh_market.billing.billed import billed_so_far
from ooh_market.contracts.models import ContractLine
from ooh_market.fulfilment.tallies import flight_of, sold_lines
from ooh_market.profit.models import HistoryMark
from waypost.core.batches import batched, giving_way
from waypost.core.models import Installation
from waypost.core.money import round_money
from waypost.core.tokens import digest
from waypost.ledger.accruing import Progress, accrual
from waypost.ledger.faces import months_between
from waypost.ledger.models import Account
from waypost.ledger.posting import Accrued, Transfer, restate_all

LINES_A_TRANSACTION = 400
TERMS = (
    *("face", "start", "end", "price", "price_period", "production_charge"),
    *("contract__commission_percent", "flight__counted_from", "flight__history_through"),
)


@accrual
def accrue_history(progress: Progress) -> None:
    installation = Installation.current()
    go_live, today = installation.go_live or date.min, installation.today()
    is_early = Q(start__lt=go_live) | Q(flight__counted_from__isnull=False)
    lines = sold_lines().filter(is_early | Q(flight__history_through__isnull=False)).exclude(price=None)
    wanted = {
        row.pk: digest(row, go_live, min(today, max(go_live, row.flight__counted_from or go_live, row.start)))
        for row in lines.order_by().values_list("pk", *TERMS, named=True).iterator()
    }
    known = dict(HistoryMark.objects.values_list("pk", "terms"))
    stale = sorted(pk for pk in wanted.keys() | known.keys() if wanted.get(pk) != known.get(pk))
    batches = list(batched(stale, LINES_A_TRANSACTION))
    for done, batch in enumerate(giving_way(batches)):
        progress(done / len(batches))
        _restate(batch, wanted, today)


@transaction.atomic
def _restate(ids: list[int], digests: dict[int, str], today: date) -> None:
    lines = sold_lines().in_bulk([pk for pk in ids if pk in digests])
    firsts = first_counted_days([flight_of(line) for line in lines.values()])
    billed = billed_so_far({line.contract_id for line in lines.values()})
    accrued = []
    for pk in ids:
        if line := lines.get(pk):
            counted = firsts[flight_of(line).pk]
            # What Waypost invoiced before billing's first day was moved is billing's revenue already.
            ours = [row for row in billed.media[pk].periods if row.period_end < counted]
            last = min(counted - DAY, line.end or today, today)
            spans = [(line.start, last)]
            if ours:
                opens, closes = min(row.period_start for row in ours), max(row.period_end for row in ours)
                spans = [(line.start, opens - DAY), (closes + DAY, last)]
            by_day = _earned(line, spans, has_production=not billed.production[pk])
            accrued.append(Accrued(line, f"{line.contract.reference}, history", by_day))
        else:
            accrued.append(Accrued(ContractLine(pk=pk), "History that was withdrawn", {}))
    restate_all(accrued)
    HistoryMark.objects.filter(pk__in=ids).delete()
    marks = [HistoryMark(line_id=pk, terms=digests[pk]) for pk in lines]
    HistoryMark.objects.bulk_create(marks, ignore_conflicts=True)


def _earned(
    line: ContractLine, spans: list[tuple[date, date]], *, has_production: bool
) -> dict[date, list[Transfer]]:
    by_day: dict[date, list[Transfer]] = defaultdict(list)

    def earn(account: Account, amount: Decimal, since: date, day: date) -> None:
        by_day[day].append(Transfer(Account.OPENING_BALANCES, account, amount, line.face_id, since=since))

    gross = commission = Decimal(0)
    for since, day in (month for span in spans for month in months_between(*span)):
        amount = line.basis.agreed(since, day) or Decimal(0)
        gross, before = gross + amount, commission
        commission = line.contract.commission_on(gross)
        earn(Account.MEDIA_REVENUE, amount, since, day)
        earn(Account.COMMISSION, before - commission, since, day)
        if has_production and since == line.start:
            earn(Account.PRODUCTION_REVENUE, round_money(line.production_charge), since, since)
    return by_day
