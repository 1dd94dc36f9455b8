from ooh_market.briefs.models import Brief
from waypost.core.tiles import Chore, at

TILES = [
    Chore(
        "Briefs to answer",
        102,
        icon="clipboard-list",
        records=lambda _: Brief.objects.unanswered().select_related("advertiser").order_by("first"),
        item=lambda brief: (brief, at("brief_page", brief.pk)),
        page=at("ooh_market_brief_changelist"),
    )
]
