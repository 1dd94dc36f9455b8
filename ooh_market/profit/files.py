from datetime import date
from typing import Any

from billboards.inventory.models import Face
from waypost.core.forms import EARLIEST_DAY, LATEST_DAY
from waypost.files.registry import Export, register
from waypost.ledger.accruing import post_accrued
from waypost.ledger.faces import Profit, profit_by_face
from waypost.ledger.models import NO_FACE


def profit_rows(first: date | None, last: date | None) -> list[tuple[Any, ...]]:
    """A last row without a face holds what belongs to none, so that the totals are the trial balance's."""
    post_accrued()
    found = profit_by_face(max(first or EARLIEST_DAY, EARLIEST_DAY), min(last or LATEST_DAY, LATEST_DAY))
    rows = [(code, found.get(pk, Profit())) for pk, code in Face.objects.values_list("pk", "code")]
    if any(found.get(NO_FACE, ())):
        rows.append(("", found[NO_FACE]))
    return [(code, *money, money.profit) for code, money in rows]


register(
    Export(
        "profit",
        ("face", "revenue", "rent", "other_costs", "profit"),
        profit_rows,
        "ledger.view_entry",
        "What each face earned, net of commission, and what it cost.",
        sides=["media"],
    )
)
