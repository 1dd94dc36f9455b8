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
    won: int = 0
    lost: int = 0
    """Of the proposals that were sent on those days."""

    @property
    def net(self) -> Decimal:
        return self.gross - self.agency_commission

    @property
    def rep_commission(self) -> Decimal:
        return round_money(self.net * (self.rep.commission_percent if self.rep else 0) / 100)

    def row(self) -> tuple[object, ...]:
        amounts = self.gross, self.agency_commission, self.net, self.rep_commission
        return str(self.rep or NOBODY), len(self.contract_ids), *amounts, self.won, self.lost


def sales_by_rep(first: date, last: date) -> list[Sales]:
    """The booked media that runs on those days, at its agreed price. The best seller is first."""
    reps = Rep.objects.in_bulk()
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
    delivered: dict[int, Decimal] = defaultdict(Decimal)
    for each in count_campaigns(stopped_ids):
        delivered[each.line_id] += each.amount if first <= each.seen.day <= last else 0
    for line in lines.order_by().iterator():
        contract = contracts[line.contract_id]
        is_inside = line.priced_by == PricedBy.TERM and first <= line.start and (line.end or date.max) <= last
        gross = (line.price if is_inside else line.basis.agreed(first, last)) or Decimal(0)
        if line.is_guaranteed and contract.pk in stopped_ids:
            gross = delivered[line.pk]
        sales = found[contract.rep_id]
        sales.contract_ids.add(contract.pk)
        sales.gross += gross
        sales.agency_commission += contract.commission_on(gross) if contract.commission_percent else 0
    sent = Proposal.objects.filter(on_days("sent_at", first, last, Installation.current().zone)).order_by()
    for outcome, proposals in {"won": sent.won(), "lost": sent.lost()}.items():
        for rep_id, count in proposals.values_list("contract__rep").annotate(Count("pk")):
            setattr(found[rep_id], outcome, count)
    return sorted(found.values(), key=lambda sales: -sales.net)


def this_month() -> tuple[date, date]:
    first = Installation.current().today().replace(day=1)
    return first, first + relativedelta(day=31)
