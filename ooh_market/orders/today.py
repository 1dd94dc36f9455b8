from ooh_market.orders.models import Proposal
from waypost.core.tiles import Chore, at

TILES = [
    Chore(
        "Proposals to follow up",
        105,
        icon="phone-call",
        records=lambda _: Proposal.objects.due().select_related("contract__advertiser"),
        item=lambda each: (
            f"{each.contract.advertiser}: {each.next_step}",
            at("contract_page", each.contract_id),
        ),
        page=at("follow_up", show="due"),
    )
]
