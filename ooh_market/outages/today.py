from ooh_market.outages.models import OutageCredit
from waypost.core.money import format_money
from waypost.core.tiles import Chore, at

TILES = [
    Chore(
        "Outages to credit",
        415,
        icon="lightbulb-off",
        records=lambda _: OutageCredit.objects.filter(status="draft").select_related("outage__face"),
        item=lambda credit: (
            f"{credit.outage}, {format_money(credit.amount)}",
            at("ooh_market_outagecredit_change", credit.pk),
        ),
        page=at("ooh_market_outagecredit_changelist", status__exact="draft"),
    )
]
