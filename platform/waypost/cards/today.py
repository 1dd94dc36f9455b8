from waypost.cards.models import CardRefund, CardSettings
from waypost.core.tiles import Chore, Step, at

TILES = [
    Chore(
        "Failed refunds and chargebacks",
        470,
        icon="credit-card",
        records=lambda _: CardRefund.objects.filter(needs_attention=True).select_related("payment"),
        item=lambda refund: (refund, at("cards_cardpayment_change", refund.payment_id)),
        page=at("cards_cardpayment_changelist", refunds__needs_attention__exact="1"),
        permission="cards.change_cardpayment",
    ),
    Step(
        "Enter Stripe's live keys",
        470,
        is_needed=lambda: CardSettings.current().is_test,
        page=at("card_settings"),
        hint="With test keys, no real card can pay.",
        permission="cards.change_cardsettings",
    ),
]
