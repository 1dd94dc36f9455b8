from datetime import date

from ooh_market.rent.models import RentMonth, RentStatement
from ooh_market.rent.statements import last_month_end, stated_through
from waypost.core.money import format_money
from waypost.core.tiles import Chore, at


def _month_to_run() -> list[date]:
    through = last_month_end()
    if (stated_through() or date.min) >= through:
        return []
    months = RentMonth.objects.filter(last=through).exclude(lease__paid_through__gte=through)
    return [through] if months.exclude(fixed=0, share=0).exists() else []


TILES = [
    Chore(
        "Rent to state",
        450,
        icon="land-plot",
        records=lambda _: _month_to_run(),
        item=lambda through: (f"{through:%B %Y}", at("rent_run")),
        page=at("rent_run"),
    ),
    Chore(
        "Rent to pay",
        455,
        icon="hand-coins",
        records=lambda _: (
            RentStatement.objects.filter(paid_on=None).select_related("landlord").order_by("pk")
        ),
        item=lambda statement: (
            f"{statement.landlord}: {format_money(statement.total)}",
            at("ooh_market_rentstatement_change", statement.pk),
        ),
        page=at("ooh_market_rentstatement_changelist", paid_on__isempty="1"),
    ),
]
