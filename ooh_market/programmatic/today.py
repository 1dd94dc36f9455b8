from ooh_market.programmatic.models import BidCreative, Buyer, BuyerStatement
from waypost.core.money import format_money
from waypost.core.tiles import Chore, at

TILES = [
    Chore(
        "Buyers in trouble",
        175,
        icon="unplug",
        records=lambda _: Buyer.objects.filter(is_active=True).exclude(trouble=""),
        item=lambda buyer: (f"{buyer}: {buyer.trouble}", at("ooh_market_buyer_change", buyer.pk)),
        page=at("ooh_market_buyer_changelist"),
    ),
    Chore(
        "Bidders' creatives to approve",
        305,
        icon="gavel",
        records=lambda _: BidCreative.objects.awaiting_approval().select_related("buyer").order_by("pk"),
        item=lambda each: (f"{each.buyer}: {each}", at("ooh_market_bidcreative_change", each.pk)),
        page=at("ooh_market_bidcreative_changelist", standing="pending"),
    ),
    Chore(
        "Buyers' statements to invoice",
        405,
        icon="file-text",
        records=lambda _: BuyerStatement.objects.to_invoice().select_related("buyer"),
        item=lambda each: (
            f"{each}: {format_money(each.uninvoiced)}",
            at("ooh_market_buyerstatement_change", each.pk),
        ),
        page=at("ooh_market_buyerstatement_changelist"),
    ),
]
