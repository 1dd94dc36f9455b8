"""Exports by name, and what their row functions share."""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

from django.db.models import Q

from waypost.errors import Refusal
from waypost.files.registry import get_export


def export_table(
    name: str, first: date | None = None, last: date | None = None
) -> tuple[Sequence[str], Iterable[Sequence[Any]]]:
    """The columns and rows of an export. Both dates are included."""
    export = get_export(name)
    if first and last and last < first:
        raise Refusal(f"The last day, {last}, is before the first, {first}.")
    if any(day and not 1900 <= day.year <= 9000 for day in (first, last)):
        raise Refusal("Dates must lie between the years 1900 and 9000.")
    return export.columns, export.rows(first, last)


def on_days(field: str, first: date | None, last: date | None, zone: tzinfo = UTC) -> Q:
    """Rows whose time falls on those days in the zone."""
    within = Q()
    if first:
        within &= Q(**{f"{field}__gte": datetime.combine(first, time(0), zone)})
    if last:
        within &= Q(**{f"{field}__lt": datetime.combine(last + timedelta(days=1), time(0), zone)})
    return within
