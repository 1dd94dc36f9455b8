"""What each rep has sold, and the commission on it."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

from dateutil.relativedelta import relativedelta
from django.db.models import Count, Q, TextField
from django.db.models.functions import Cast

from ooh_market.advertisers.models import Rep
from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.models import Contract, ContractLine, commission_on
from ooh_market.contracts.negotiation import SOLD
from ooh_market.contracts.thousands import count_campaigns
from ooh_market.orders.models import Proposal
from waypost.core.models import Installation
from waypost.core.money import round_money
from waypost.files.exporting import on_days

COLUMNS = ("rep", "contracts", "gross", "agency_commission", "net", "rep_commission", "won", "lost")
NOBODY = "No rep"
NOTHING = Decimal(0)
TERMS = ("priced_by", "start", "end", "price", "price_period", "frozen")  # all that a basis reads


@dataclass
class Sales:
    rep: Rep | None
    contract_ids: set[int] = field(default_factory=set)
    gross: Decimal = Decimal(0)
    agency_commission: Decimal = Decimal(0)
    net_by_rate: dict[Decimal, Decimal] = field(default_factory=dict)
    """By the rep's rate on the days when it ran."""
    won: int = 0
    lost: int = 0
    """Of the proposals that were sent on those days."""

    @property
    def net(self) -> Decimal:
        return self.gross - self.agency_commission

    @property
    def rep_commission(self) -> Decimal:
        return round_money(sum((net * rate / 100 for rate, net in self.net_by_rate.items()), Decimal(0)))

    def row(self) -> tuple[object, ...]:
        amounts = self.gross, self.agency_commission, self.net, self.rep_commission
        return str(self.rep or NOBODY), len(self.contract_ids), *amounts, self.won, self.lost


def sales_by_rep(first: date, last: date) -> list[Sales]:
    """The booked media that runs on those days, at its agreed price. The best seller is first."""
    reps = Rep.objects.prefetch_related("former_rates").in_bulk()
    rates = {pk: list(rep.rates_between(first, last)) for pk, rep in reps.items()}
    found: dict[int | None, Sales] = defaultdict(lambda: Sales(None), {pk: Sales(reps[pk]) for pk in reps})
    rows, currency = _running(first, last), Installation.currency_and_locale()[0]
    # A cancelled campaign keeps its goal's price, but has sold only what it delivered.
    stopped = {
        contract_id
        for _, contract_id, status, _, _, terms in rows
        if status == Contract.Status.CANCELLED and terms[0] == PricedBy.THOUSAND
    }
    delivered = defaultdict(list)
    for each in count_campaigns(stopped):
        delivered[each.line_id].append((each.seen.day, each.amount))
    for pk, contract_id, _, rep_id, percent, terms in rows:
        sales, gross, net = found[rep_id], NOTHING, NOTHING
        for through, rate in rates.get(rep_id, [(last, NOTHING)]):
            if contract_id in stopped and terms[0] == PricedBy.THOUSAND:
                gross = sum((amount for day, amount in delivered[pk] if first <= day <= through), NOTHING)
            else:
                gross = _agreed(terms, first, through, currency)
            net_before, net = net, gross - commission_on(gross, percent) if percent else gross
            sales.net_by_rate[rate] = sales.net_by_rate.get(rate, NOTHING) + net - net_before
        sales.contract_ids.add(contract_id)
        sales.gross += gross
        sales.agency_commission += gross - net
    sent = Proposal.objects.filter(on_days("sent_at", first, last, Installation.current().zone)).order_by()
    for outcome, proposals in {"won": sent.won(), "lost": sent.lost()}.items():
        for rep_id, count in proposals.values_list("contract__rep").annotate(Count("pk")):
            setattr(found[rep_id], outcome, count)
    return sorted(found.values(), key=lambda sales: -sales.net)


def _running(first: date, last: date) -> list[tuple[Any, ...]]:
    """Each sold line's id, its contract's id, status, rep and agency's percentage, and its `TERMS`."""
    running = ContractLine.objects.filter(Q(end__gte=first) | Q(end=None), start__lte=last).order_by()
    lines = ContractLine.objects.filter(pk__in=running.values("pk"), price__isnull=False).order_by()
    whose = "pk", "contract", "contract__status", "contract__rep", "contract__commission_percent"
    rows = lines.exclude(priced_by=PricedBy.VOID).values_list(
        *whose, *TERMS[:-1], Cast("frozen", TextField())
    )
    # Given the status to filter by, SQLite would start from every contract that was ever sold.
    return [(*row[:5], row[5:]) for row in rows if row[2] in SOLD]


@lru_cache(20_000)
def _agreed(terms: tuple[Any, ...], first: date, last: date, currency: str) -> Decimal:
    """Exact fractions are slow. All that the amount rests on is in the key, so it is never out of date."""
    line = ContractLine(**dict(zip(TERMS, terms, strict=True)) | {"frozen": json.loads(terms[-1])})
    is_inside = line.priced_by == PricedBy.TERM and first <= line.start and (line.end or date.max) <= last
    return (line.price if is_inside else line.basis.agreed(first, last)) or NOTHING


def this_month() -> tuple[date, date]:
    first = Installation.current().today().replace(day=1)
    return first, first + relativedelta(day=31)
