from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from ooh_market.orders.reps import COLUMNS, sales_by_rep, this_month
from waypost.files.registry import Export, register


def _rows(first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    return [each.row() for each in sales_by_rep(first or date.min.replace(1900), last or this_month()[1])]


register(
    Export(
        "sales_by_rep",
        COLUMNS,
        _rows,
        "ooh_market.view_proposal",
        "Sales and commission by rep.",
        sides=["media"],
    )
)
