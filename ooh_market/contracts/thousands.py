"""What a campaign's impressions earn. They count towards its goal in turn, and any beyond it are free.

Those that were invoiced come first, so nothing that is learned later changes what they earned.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

from billboards.delivery.freezing import delivered_impressions
from billboards.delivery.models import FrozenImpressions
from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.models import ContractLine
from ooh_market.contracts.prices import price_of_impressions


class Counted(NamedTuple):
    line_id: int
    seen: FrozenImpressions
    """Unsaved until it is invoiced."""
    within_goal: int
    amount: Decimal

    @property
    def measured_within_goal(self) -> int:
        return min(self.seen.measured, self.within_goal)


def count_campaigns(contract_ids: Collection[int]) -> Iterator[Counted]:
    if not contract_ids:
        return
    sold = ContractLine.objects.filter(contract__in=contract_ids, priced_by=PricedBy.THOUSAND)
    lines = {line.flight_id: line for line in sold.select_related("face") if line.flight_id}
    goals, reached, earned = Counter[int](), Counter[int](), defaultdict[int, Decimal](Decimal)
    for line in lines.values():
        goals[line.contract_id] += line.impressions or 0
    for seen in delivered_impressions({pk: line.face for pk, line in lines.items()}):
        line = lines[seen.flight_id]
        assert line.end and line.cpm is not None
        if seen.day <= line.end:  # a cancellation takes back the day that it is made on
            pk = line.contract_id
            within_goal = min(seen.total, goals[pk] - reached[pk])
            reached[pk] += within_goal
            # The running total is rounded, never a screen's day.
            amount = price_of_impressions(reached[pk], line.cpm) - earned[pk]
            earned[pk] += amount
            yield Counted(line.pk, seen, within_goal, amount)
