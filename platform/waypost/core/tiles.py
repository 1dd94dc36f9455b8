"""The tiles on Today. A subject lists its own as `TILES` in its `today.py`, which is found by name."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import Model
from django.urls import reverse_lazy

from waypost.core.models import Installation

DAYS_BACK = 28
Bars = tuple[list[str], dict[str, list[float]]]
"""The labels along the axis, and each series by name."""


@dataclass(frozen=True)
class Tile:
    title: str
    order: int
    """The lowest comes first. Each hundred is a desk: Sales, Trips, Traffic, Finance, the system."""
    _: KW_ONLY
    permission: str = ""
    """Without one, all staff see it."""


@dataclass(frozen=True, kw_only=True)
class Chore(Tile):
    """Records that wait for a person, each with the page on which it is settled."""

    icon: str
    records: Callable[[Any], Any]
    """Takes the user, and gives a query or a list."""
    item: Callable[[Any], tuple[object, object]]
    """A record's name, and its page."""
    page: object
    """Where all of them are listed."""
    load: Callable[[Any], Iterable[Any]] = list
    """Makes the few records that are shown into what `item` takes."""
    as_of: Callable[[], datetime | None] | None = None
    """When a job last counted them, where they are not counted on the spot."""


@dataclass(frozen=True, kw_only=True)
class Step(Tile):
    """A button under “Getting started”."""

    is_needed: Callable[[], bool]
    page: object
    hint: str = ""


@dataclass(frozen=True, kw_only=True)
class Figure(Tile):
    value: Callable[[], str]
    page: object


@dataclass(frozen=True, kw_only=True)
class Chart(Tile):
    """Bars, which are left out while all are zero. The title may hold `{currency}`."""

    bars: Callable[[], Bars]


def at(name: str, *arguments: int, **query: str) -> object:
    """The address of a page of the admin."""
    return reverse_lazy(f"admin:{name}", args=arguments, query=query or None)


def import_step(kind: str, order: int, model: type[Model]) -> Step:
    """Asks for a file of that kind until there is such a record."""
    return Step(
        f"Import your {kind}",
        order,
        is_needed=lambda: not model._default_manager.exists(),
        page=at("import_and_export", kind=kind),
        hint="Spreadsheets go in as you saved them. You see a preview before anything is stored.",
        permission=f"{model._meta.app_label}.change_{model._meta.model_name}",
    )


def recent_days() -> list[date]:
    today = Installation.current().today()
    return [today - timedelta(days=ago) for ago in reversed(range(DAYS_BACK))]


def day_names(days: Iterable[date]) -> list[str]:
    return [f"{day.day} {day:%b}" for day in days]
