from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from waypost.files.registry import Export, register


def export_schedule(first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    from billboards.planning.export import schedule_rows

    return schedule_rows(first, last)


register(
    Export(
        "schedule",
        ("face", "time", "creative", "plays", "grp"),
        export_schedule,
        "billboards.view_schedule",
        "Each ad's planned plays and forecast GRP, by screen and hour.",
        sides=["media"],
    )
)
