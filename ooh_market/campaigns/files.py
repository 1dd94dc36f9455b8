from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from ooh_market.campaigns.progress import Progress, Readings, campaigns
from ooh_market.contracts.models import ContractLine
from waypost.core.batches import batched
from waypost.files.registry import Export, register

CAMPAIGNS_A_READ = 100


def _progress(first: date | None, last: date | None) -> Iterator[Progress]:
    """Of those that run on any of these days. Their figures are for their whole term."""
    running = ContractLine.objects.filter(
        cpm__isnull=False, start__lte=last or date.max, end__gte=first or date.min
    )
    found = campaigns().filter(pk__in=running.values("contract")).select_related("advertiser").order_by("pk")
    for contracts in map(list, batched(list(found), CAMPAIGNS_A_READ)):
        readings = Readings(contracts)
        yield from (Progress(contract, readings) for contract in contracts)


def export_campaigns(first: date | None, last: date | None) -> Iterator[Sequence[Any]]:
    for each in _progress(first, last):
        contract, total, outlook = each.contract, each.total, each.outlook
        yield (
            *(contract.reference, contract.advertiser.name, contract.name, contract.status),
            *(each.first, each.last, len(each.by_screen), each.goal, each.cpm, each.price),
            *(total.plays, total.impressions, total.measured, total.estimated, total.invoiced, total.spend),
            *((outlook.expected, outlook.risk) if outlook else (None, "")),
        )


def export_screens(first: date | None, last: date | None) -> Iterator[Sequence[Any]]:
    for each in _progress(first, last):
        for face, own in each.screens():
            figures = own.plays, own.impressions, own.measured, own.estimated, own.invoiced, own.spend
            yield each.contract.reference, each.contract.advertiser.name, face.code, *figures


TERMS = "name", "status", "start", "end", "screens", "goal", "cpm", "price"
DELIVERED = "plays", "impressions", "measured", "estimated", "invoiced", "spend"

register(
    Export(
        "campaigns",
        ("reference", "advertiser", *TERMS, *DELIVERED, "expected", "risk"),
        export_campaigns,
        "ooh_market.view_contract",
        "Each impression campaign's goal, price and delivery so far.",
        sides=["media"],
    )
)
register(
    Export(
        "campaign_screens",
        ("reference", "advertiser", "face", *DELIVERED),
        export_screens,
        "ooh_market.view_contract",
        "What each screen has delivered to each impression campaign.",
        sides=["media"],
    )
)
