"""A crew's jobs, in an order that wastes little driving."""

from itertools import groupby

import numpy as np

from billboards.creatives.models import Creative
from billboards.crews.models import Crew, WorkOrder, today
from billboards.crews.orders import DAYS_AHEAD
from waypost.learning.globe import kilometres

MOST_JOBS = 300


def round_of(crew: Crew) -> list[WorkOrder]:
    """Day by day, with what is overdue among today's. Each stop is the nearest to the one before."""
    now = today()
    orders = crew.orders.open().filter(due__lte=now + DAYS_AHEAD).order_by("due", "face__area", "face__code")
    orders = orders.select_related("face__site", "flight__reservation").prefetch_related("flight__creatives")
    days = groupby(orders[:MOST_JOBS], lambda order: max(order.due, now))
    return [order for _, its_orders in days for order in _nearest_first(list(its_orders))]


def artwork_of(order: WorkOrder) -> list[Creative]:
    creatives = order.flight.creatives.all() if order.flight else []
    return [each for each in creatives if each.status == Creative.Status.APPROVED and each.file]


def _nearest_first(orders: list[WorkOrder]) -> list[WorkOrder]:
    """From the outermost stop, so as not to double back. Faces that are not on the map come last."""
    orders.sort(key=lambda order: (order.face.area, order.face.code, WorkOrder.Kind.values.index(order.kind)))
    mapped = [order for order in orders if None not in (order.face.latitude, order.face.longitude)]
    points = np.array([(order.face.latitude, order.face.longitude) for order in mapped])
    left = list(range(len(mapped)))
    route: list[int] = []
    while left:
        if route:
            route.append(left.pop(int(kilometres(points[left], points[route[-1]]).argmin())))
        else:
            route.append(left.pop(int(kilometres(points, points.mean(axis=0)).argmax())))
    return [mapped[index] for index in route] + [order for order in orders if order not in mapped]
