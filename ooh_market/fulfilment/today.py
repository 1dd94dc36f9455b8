from ooh_market.fulfilment.models import MakeGood
from ooh_market.fulfilment.pace_warnings import checks_behind, last_checked
from waypost.core.tiles import Chore, at

TILES = [
    Chore(
        "Under-delivering",
        400,
        icon="trending-down",
        records=lambda _: checks_behind(),
        item=lambda check: (
            f"{check.line.contract.advertiser} on {check.line.face.code}",
            at("contract_delivery", check.line.contract_id),
        ),
        page=at("pacing"),
        as_of=last_checked,
    ),
    Chore(
        "Make-goods to settle",
        410,
        icon="handshake",
        records=lambda _: MakeGood.objects.filter(status=MakeGood.Status.OPEN).select_related(
            "line__contract__advertiser"
        ),
        item=lambda make_good: (make_good.line.contract, at("ooh_market_makegood_change", make_good.pk)),
        page=at("ooh_market_makegood_changelist", status__exact="open"),
    ),
]
