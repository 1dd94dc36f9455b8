from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from waypost.files.registry import Export, register


def rows(first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    from billboards.forecasts.export import forecast_rows

    return forecast_rows(first, last)


register(
    Export(
        "forecasts",
        ("face", "time", "audience", "grp"),
        rows,
        "billboards.view_audiencecount",
        "People and GRP in each open hour of each face with counts, for any dates or the next week.",
    )
)
