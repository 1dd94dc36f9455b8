from collections.abc import Iterator
from datetime import date
from typing import Any

from ooh_market.advice.models import Advice
from waypost.files.registry import Export, register


def advice_rows(first: date | None, last: date | None) -> Iterator[tuple[Any, ...]]:
    for advice in Advice.objects.select_related("face").order_by("face__code"):
        for month in advice.months:
            if (first or date.min).replace(day=1) <= month.first <= (last or date.max):
                yield (
                    *(advice.face.code, month.first, round(advice.occupancy, 3), month.unsold, month.chance),
                    *(month.rate, month.suggested, month.lowest, advice.period, advice.reason),
                )


register(
    Export(
        "price_advice",
        (
            *("face", "month", "occupancy", "unsold", "chance"),
            *("rate", "suggested", "lowest", "rate_period", "reason"),
        ),
        advice_rows,
        "ooh_market.view_advice",
        "For each face and coming month: its chance of selling, a suggested rate and the lowest price.",
        sides=["media"],
    )
)
