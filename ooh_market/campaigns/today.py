from ooh_market.campaigns.progress import at_risk
from waypost.core.tiles import Chore, at

TILES = [
    Chore(
        "Campaigns at risk",
        135,
        icon="target",
        records=lambda _: at_risk().select_related("advertiser"),
        item=lambda contract: (contract, at("campaign_page", contract.pk)),
        page=at("campaign_list", at_risk="1"),
        permission="ooh_market.change_contract",
    )
]
