"""Finding faces by dates, place, kind, size and price."""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from django.db.models import F, Q

from billboards.inventory.models import Face
from billboards.occupancy.availability import free_faces
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.alternatives import kilometres
from ooh_market.portal.dates import Dates
from ooh_market.pricing.quotes import Quote, quote_faces

NO_LIMIT = Decimal("Infinity")


@dataclass(frozen=True)
class Search:
    text: str = ""
    area: str = ""
    kind: str = ""
    size: str = ""
    max_price: Decimal | None = None
    near: tuple[float, float] | None = None
    within_km: float | None = None
    include_taken: bool = False
    order: str = ""
    """`price`; otherwise the nearest first if there is a point, else the largest audience."""


@dataclass(frozen=True)
class Found:
    face: Face
    quote: Quote
    is_bookable: bool
    kilometres: float | None


def find_faces(advertiser: Advertiser, dates: Dates, search: Search) -> list[Found]:
    faces = _matching(search)
    distances = kilometres(faces, *(search.near or (None, None)))
    free = {face.pk for face in free_faces(faces, *dates)}
    quotes = quote_faces(faces, *dates, advertiser)
    found = []
    for place in np.argsort(distances, kind="stable"):
        face, distance = faces[place], float(distances[place])
        quote = quotes[face.pk]
        is_bookable = face.pk in free and quote.is_allowed
        is_near = not (search.near and search.within_km) or distance <= search.within_km
        is_affordable = search.max_price is None or _cost(quote) <= search.max_price
        if is_near and is_affordable and (is_bookable or search.include_taken):
            found.append(Found(face, quote, is_bookable, None if np.isnan(distance) else distance))
    return sorted(found, key=lambda each: _cost(each.quote)) if search.order == "price" else found


def _matching(search: Search) -> list[Face]:
    exact = {"area": search.area, "kind": search.kind, "size": search.size}
    faces = Face.objects.filter(is_for_sale=True, **{name: value for name, value in exact.items() if value})
    if search.text:
        faces = faces.filter(Q(name__icontains=search.text) | Q(code__icontains=search.text))
    slot_audience = F("weekly_impressions") / F("slots")
    return list(faces.defer("notes", "changed_at").order_by(slot_audience.desc(nulls_last=True), "code"))


def _cost(quote: Quote) -> Decimal:
    return NO_LIMIT if quote.cost is None else quote.cost
