from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts import approvals
from ooh_market.contracts.models import Contract
from waypost.core.tiles import Chore, at


def _contracts(title: str, order: int, icon: str, stage: str) -> Chore:
    return Chore(
        title,
        order,
        icon=icon,
        records=lambda _: getattr(Contract.objects, stage)().select_related("advertiser"),
        item=lambda contract: (
            f"{contract.advertiser}, {contract.reference}",
            at("contract_page", contract.pk),
        ),
        page=at("ooh_market_contract_changelist", waiting=stage),
    )


TILES = [
    Chore(
        "Prices to approve",
        105,
        permission="ooh_market.change_priceapproval",
        icon="badge-percent",
        records=lambda _: approvals.waiting().select_related("contract__advertiser").order_by("pk"),
        item=lambda each: (
            f"{each.contract.advertiser}, {each.total_after}",
            at("ooh_market_priceapproval_change", each.pk),
        ),
        page=at("ooh_market_priceapproval_changelist", status__exact="waiting"),
    ),
    _contracts("Booking requests", 100, "inbox", "requested"),
    _contracts("Changes asked for", 110, "message-square-more", "asked_to_change"),
    Chore(
        "Advertisers to approve",
        120,
        icon="user-check",
        records=lambda _: Advertiser.objects.filter(status=Advertiser.Status.PENDING),
        item=lambda advertiser: (advertiser, at("advertiser_access", advertiser.pk)),
        page=at("ooh_market_advertiser_changelist", status__exact="pending"),
    ),
    _contracts("Holds about to end", 130, "hourglass", "expiring"),
    _contracts("Contracts to renew", 140, "refresh-cw", "to_renew"),
    _contracts("Contracts without a price", 150, "tag", "unpriced"),
]
