from typing import Any

from billboards.crews.models import Crew, WorkOrder
from waypost.core.tiles import Chore, at


def _without_a_crew() -> Any:
    """An operator without crews works from the posting list, which has its own tile."""
    orders = WorkOrder.objects.open().filter(crew=None)
    by_hand = [WorkOrder.Kind.REPAIR, WorkOrder.Kind.CHANGE]
    return orders if Crew.objects.exists() else orders.filter(kind__in=by_hand)


def _orders(title: str, order: int, icon: str, records: Any, **query: str) -> Chore:
    return Chore(
        title,
        order,
        icon=icon,
        records=lambda _: records().select_related("face").order_by("due", "pk"),
        item=lambda each: (each, at("billboards_workorder_change", each.pk)),
        page=at("billboards_workorder_changelist", **query),
    )


TILES = [
    _orders(
        "Work that could not be done",
        322,
        "triangle-alert",
        lambda: WorkOrder.objects.filter(status=WorkOrder.Status.FAILED),
        status__exact="failed",
    ),
    _orders(
        "Work without a crew", 324, "hard-hat", _without_a_crew, status__exact="open", crew__isnull="True"
    ),
]
