"""Finding faces by dates, place, kind, size and price."""

from dataclasses import dataclass
from decimal import Decimal
from math import isnan

import numpy as np
from django.db.models import F, Q

from billboards.inventory.models import Face
from billboards.occupancy.availability import free_faces
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.alternatives import PLACE_FIELDS, kilometres
from ooh_market.portal.dates import Dates
from ooh_market.pricing.quotes import quote_faces
from ooh_market.pricing.rules import RULE_FIELDS, broken_rule

NO_LIMIT = Decimal("Infinity")
PRICE_FIELDS = ("rate", "rate_period", "production_charge")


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
    is_bookable: bool
    kilometres: float | None


def find_faces(advertiser: Advertiser, dates: Dates, search: Search) -> list[Found]:
    """Its faces have only the fields that a search and a map need; read the ones to show in full again."""
    faces = _matching(search)
    distances = kilometres(faces, *(search.near or (None, None)))
    free = {face.pk for face in free_faces(faces, *dates)}
    found = []
    for place in np.argsort(distances, kind="stable"):
        face, distance = faces[place], float(distances[place])
        is_bookable = face.pk in free and not broken_rule(face, *dates)
        is_near = not (search.near and search.within_km) or distance <= search.within_km
        if is_near and (is_bookable or search.include_taken):
            found.append(Found(face, is_bookable, None if isnan(distance) else distance))
    if search.max_price is None and search.order != "price":
        return found
    quotes = quote_faces((each.face for each in found), *dates, advertiser)
    costs = {pk: NO_LIMIT if quote.cost is None else quote.cost for pk, quote in quotes.items()}
    found = [each for each in found if search.max_price is None or costs[each.face.pk] <= search.max_price]
    return sorted(found, key=lambda each: costs[each.face.pk]) if search.order == "price" else found


def _matching(search: Search) -> list[Face]:
    exact = {"area": search.area, "kind": search.kind, "size": search.size}
    faces = Face.objects.filter(is_for_sale=True, **{name: value for name, value in exact.items() if value})
    if search.text:
        faces = faces.filter(Q(name__icontains=search.text) | Q(code__icontains=search.text))
    slot_audience = F("weekly_impressions") / F("slots")
    return list(
        faces.only(*PLACE_FIELDS, *RULE_FIELDS, *PRICE_FIELDS, "size").order_by(
            slot_audience.desc(nulls_last=True), "code"
        )
    )
