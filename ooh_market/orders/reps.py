"""What each rep has sold, and the commission on it."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from dateutil.relativedelta import relativedelta
from django.db.models import Count

from ooh_market.advertisers.models import Rep
from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.negotiation import SOLD
from ooh_market.contracts.thousands import count_campaigns
from ooh_market.orders.models import Proposal
from waypost.core.models import Installation
from waypost.core.money import round_money
from waypost.files.exporting import on_days

COLUMNS = ("rep", "contracts", "gross", "agency_commission", "net", "rep_commission", "won", "lost")
NOBODY = "No rep"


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
    lines = ContractLine.objects.filter(contract__status__in=SOLD, start__lte=last).exclude(end__lt=first)
    lines = lines.exclude(priced_by=PricedBy.VOID).exclude(price=None)
    terms = Contract.objects.filter(pk__in=lines.values("contract")).values_list(
        "pk", "rep", "commission_percent"
    )
    contracts = {pk: Contract(pk=pk, rep_id=rep, commission_percent=percent) for pk, rep, percent in terms}
    # A cancelled campaign keeps its goal's price, but has sold only what it delivered.
    stopped = lines.filter(priced_by=PricedBy.THOUSAND, contract__status=Contract.Status.CANCELLED)
    stopped_ids = set(stopped.values_list("contract", flat=True))
    delivered = defaultdict(list)
    for each in count_campaigns(stopped_ids):
        delivered[each.line_id].append((each.seen.day, each.amount))

    def sold(line: ContractLine, through: date) -> Decimal:
        if line.is_guaranteed and line.contract_id in stopped_ids:
            return sum((amount for day, amount in delivered[line.pk] if first <= day <= through), Decimal(0))
        is_inside = (
            line.priced_by == PricedBy.TERM and first <= line.start and (line.end or date.max) <= through
        )
        return (line.price if is_inside else line.basis.agreed(first, through)) or Decimal(0)

    for line in lines.order_by().iterator():
        contract = contracts[line.contract_id]
        sales, gross, net = found[contract.rep_id], Decimal(0), Decimal(0)
        for through, rate in rates.get(contract.rep_id, [(last, Decimal(0))]):
            gross, net_before = sold(line, through) if line.start <= through else Decimal(0), net
            net = gross - contract.commission_on(gross) if contract.commission_percent else gross
            sales.net_by_rate[rate] = sales.net_by_rate.get(rate, 0) + net - net_before
        sales.contract_ids.add(contract.pk)
        sales.gross += gross
        sales.agency_commission += gross - net
    sent = Proposal.objects.filter(on_days("sent_at", first, last, Installation.current().zone)).order_by()
    for outcome, proposals in {"won": sent.won(), "lost": sent.lost()}.items():
        for rep_id, count in proposals.values_list("contract__rep").annotate(Count("pk")):
            setattr(found[rep_id], outcome, count)
    return sorted(found.values(), key=lambda sales: -sales.net)


def this_month() -> tuple[date, date]:
    first = Installation.current().today().replace(day=1)
    return first, first + relativedelta(day=31)
