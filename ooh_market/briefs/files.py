from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import Any

from billboards.inventory.models import Face
from ooh_market.briefs.avails import PERIOD_DAYS, avails, laid_out
from ooh_market.briefs.columns import COLUMNS, USUAL
from waypost.core.models import Installation
from waypost.errors import Refusal
from waypost.files.registry import Export, register


def export_avails(first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    """Without dates, for the four weeks from today."""
    first = first or Installation.current().today()
    if last and last < first:
        raise Refusal(f"The last day, {last}, has passed. Give the first day too.")
    faces = list(Face.objects.filter(is_for_sale=True))
    return laid_out(avails(faces, first, last or first + timedelta(PERIOD_DAYS - 1)), USUAL)


register(
    Export(
        "avails",
        tuple(COLUMNS),
        export_avails,
        "ooh_market.view_brief",
        "What is free, and what it costs.",
        sides=["media"],
    )
)
