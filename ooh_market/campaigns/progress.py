"""How far a campaign has come, for its report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import accumulate
from typing import Any

from django.db.models import QuerySet

from billboards.guarantees.models import Outlook
from billboards.inventory.models import Face
from billboards.occupancy.windows import days_between
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.thousands import Counted, count_campaigns
from ooh_market.contracts.totals import cost_per_thousand
from waypost.core.models import Installation
from waypost.core.tiles import day_names

EVEN_COLOUR, IDLE_COLOUR = "#c2410c", "#94a3b8"


def campaigns() -> QuerySet[Contract]:
    return Contract.objects.filter(pk__in=ContractLine.objects.filter(cpm__isnull=False).values("contract"))


def at_risk() -> QuerySet[Contract]:
    """As of the last plan."""
    ids = Outlook.objects.exclude(risk="").values_list("campaign", flat=True)
    return Contract.objects.filter(
        pk__in=[key.partition(":")[2] for key in ids], status=Contract.Status.BOOKED
    )


@dataclass
class Delivered:
    plays: int = 0
    measured: int = 0
    estimated: int = 0
    invoiced: int = 0
    """Of the impressions within the goal, those that are frozen."""
    spend: Decimal = Decimal(0)
    """Before commission and tax."""

    @property
    def impressions(self) -> int:
        return self.measured + self.estimated


class Readings:
    """What some campaigns' progress is worked out from, read for all of them at once."""

    def __init__(self, contracts: Sequence[Contract]) -> None:
        sold = ContractLine.objects.filter(contract__in=contracts, cpm__isnull=False).select_related("face")
        self.lines: dict[int, dict[int, ContractLine]] = defaultdict(dict)
        self.counted: dict[int, list[Counted]] = defaultdict(list)
        contract_of = {}
        for line in sold:
            self.lines[line.contract_id][line.pk], contract_of[line.pk] = line, line.contract_id
        for counted in count_campaigns(list(self.lines)):
            self.counted[contract_of[counted[0]]].append(counted)
        self.outlooks = Outlook.objects.in_bulk([each.campaign_key for each in contracts if each.is_booked])


class Progress:
    def __init__(self, contract: Contract, readings: Readings | None = None) -> None:
        self.contract, readings = contract, readings or Readings([contract])
        lines = readings.lines[contract.pk]
        self.goal = sum(line.impressions or 0 for line in lines.values())
        self.price = sum((line.price or Decimal(0) for line in lines.values()), Decimal(0))
        self.first = min(line.start for line in lines.values())
        self.last = max(line.end or line.start for line in lines.values())
        one = next(iter(lines.values()))
        self.cpm, self.windows = one.cpm, one.play_windows
        self.outlook = readings.outlooks.get(contract.campaign_key)
        self.total, self.by_day = Delivered(), Counter[date]()
        self.by_screen = {line.face: Delivered() for line in lines.values()}
        for line_id, seen, within_goal, amount in readings.counted[contract.pk]:
            self.by_day[seen.day] += seen.total
            for figures in (self.total, self.by_screen[lines[line_id].face]):
                figures.plays += sum(seen.hourly_plays)
                figures.measured += seen.measured
                figures.estimated += seen.estimated
                figures.invoiced += within_goal if seen.pk else 0
                figures.spend += amount

    @property
    def percent(self) -> float:
        return 100 * self.total.impressions / self.goal if self.goal else 0

    @property
    def effective_cpm(self) -> Decimal | None:
        """Under the agreed one, once impressions beyond the goal have come free."""
        return cost_per_thousand(self.total.spend, self.total.impressions)

    @property
    def is_over(self) -> bool:
        return self.last < Installation.current().today()

    @property
    def by_code(self) -> dict[str, Delivered]:
        return {face.code: figures for face, figures in self.by_screen.items()}

    def screens(self) -> list[tuple[Face, Delivered]]:
        return sorted(self.by_screen.items(), key=lambda pair: (-pair[1].impressions, pair[0].code))

    def pace_chart(self) -> dict[str, Any]:
        days, today = list(days_between(self.first, self.last)), Installation.current().today()
        weekdays = self.windows[0].weekdays if self.windows else range(7)
        so_far = accumulate(self.by_day[day] for day in days if day <= today)
        on_air = list(accumulate(day.weekday() in weekdays for day in days))
        even = [round(self.goal * each / max(on_air[-1], 1)) for each in on_air]
        return {
            "type": "bar",
            "labels": day_names(days),
            "datasets": [
                {"label": "Delivered so far", "data": list(so_far)},
                {
                    "label": "An even pace to the goal",
                    "data": even,
                    "type": "line",
                    "colour": EVEN_COLOUR,
                    "order": -1,
                },
            ],
        }

    def markers(self) -> list[dict[str, Any]]:
        return [
            {
                "id": face.pk,
                "latitude": face.latitude,
                "longitude": face.longitude,
                "title": face.title,
                "text": f"{figures.impressions:,} impressions from {figures.plays:,} plays",
                "colour": None if figures.plays else IDLE_COLOUR,
            }
            for face, figures in self.by_screen.items()
            if face.latitude is not None and face.longitude is not None
        ]
