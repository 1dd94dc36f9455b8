"""Today, the console's home: what needs doing, then how the business is going."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.core.cache import caches
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import slugify

from waypost.accounts.roles import Role
from waypost.core.console import render_page
from waypost.core.discovery import discover
from waypost.core.models import Installation
from waypost.core.sides import is_on
from waypost.core.tiles import Chart, Chore, Figure, Step, Tile
from waypost.jobs.dispatch import worker_is_alive
from waypost.jobs.models import Job
from waypost.jobs.queue import TRAINING

SomeTile = TypeVar("SomeTile", bound=Tile)
ITEMS_SHOWN = 3
KEPT_SECONDS = 60
DESKS = {1: Role.SALES, 2: Role.TRIPS, 3: Role.TRAFFIC, 4: Role.FINANCE}
"""By the hundreds of a tile's order."""


def today(request: HttpRequest) -> HttpResponse:
    user = request.user
    return render_page(
        request,
        "console/today.html",
        "Today",
        has_worker=worker_is_alive(),
        working=Job.objects.filter(queue=TRAINING, status=Job.Status.RUNNING),
        steps=[step for step in tiles(Step, user) if step.is_needed()],
        waiting=list(waiting_for(user)),
        figures=[(figure, _kept(figure, figure.value)) for figure in tiles(Figure, user)],
        charts=dict(_charts(user)),
    )


def tiles(kind: type[SomeTile], user: Any) -> list[SomeTile]:
    """Those that the user may see, on the sides that are switched on. Their own desk's come first."""
    found = [
        tile
        for module in discover("today")
        if is_on(module.__name__)
        for tile in module.TILES
        if isinstance(tile, kind) and (not tile.permission or user.has_perm(tile.permission))
    ]
    return sorted(found, key=lambda tile: (DESKS.get(tile.order // 100) != user.role, tile.order))


@dataclass(frozen=True)
class Waiting:
    chore: Chore
    count: int
    items: Sequence[tuple[object, object]]


def waiting_for(user: Any) -> Iterator[Waiting]:
    for chore in tiles(Chore, user):
        records = chore.records(user)
        if count := records.count() if isinstance(records, QuerySet) else len(records):
            yield Waiting(chore, count, list(map(chore.item, chore.load(records[:ITEMS_SHOWN]))))


def _charts(user: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    for chart in tiles(Chart, user):
        labels, series = _kept(chart, chart.bars)
        if any(map(any, series.values())):
            datasets = [{"label": label, "data": values} for label, values in series.items()]
            title = chart.title.format(currency=Installation.current().currency)
            yield title, {"type": "bar", "labels": labels, "datasets": datasets}


def _kept(tile: Tile, compute: Callable[[], Any]) -> Any:
    """Figures and charts read whole tables, and are the same for everyone."""
    return caches["local"].get_or_set(f"today:{slugify(tile.title)}", compute, KEPT_SECONDS)
