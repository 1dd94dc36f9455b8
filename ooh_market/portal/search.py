"""Finding faces by dates, place, kind, size and price."""

from dataclasses import dataclass
from decimal import Decimal
from math import isnan
from typing import NamedTuple

import numpy as np
from django.db.models import F

from billboards.inventory.listings import Listing, PricedListing, listings
from billboards.inventory.models import Face, FaceQuerySet
from billboards.occupancy.availability import free_faces
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.alternatives import kilometres
from ooh_market.portal.dates import Dates
from ooh_market.pricing.quotes import PriceList
from ooh_market.pricing.rules import sold_for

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


class Found(NamedTuple):
    face: Listing
    is_bookable: bool
    kilometres: float | None


def find_faces(advertiser: Advertiser, dates: Dates, search: Search) -> list[Found]:
    needs_prices = search.max_price is not None or search.order == "price"
    faces = listings(_matching(search), PricedListing if needs_prices else Listing)
    distances = kilometres(faces, *(search.near or (None, None)))
    bookable = {face.pk for face in sold_for(free_faces(faces, *dates), *dates)}
    found = []
    for place in np.argsort(distances, kind="stable").tolist():
        face, distance = faces[place], distances.item(place)
        is_bookable = face.pk in bookable
        is_near = not (search.near and search.within_km) or distance <= search.within_km
        if is_near and (is_bookable or search.include_taken):
            found.append(Found(face, is_bookable, None if isnan(distance) else distance))
    if not needs_prices:
        return found
    prices = PriceList(advertiser).costs([each.face for each in found], *dates)
    costs = {pk: NO_LIMIT if cost is None else cost for pk, cost in prices.items()}
    found = [each for each in found if search.max_price is None or costs[each.face.pk] <= search.max_price]
    return sorted(found, key=lambda each: costs[each.face.pk]) if search.order == "price" else found


def _matching(search: Search) -> FaceQuerySet:
    exact = {"area": search.area, "kind": search.kind, "size": search.size}
    faces = Face.objects.filter(is_for_sale=True, **{name: value for name, value in exact.items() if value})
    slot_audience = F("weekly_impressions") / F("slots")
    return (faces.matching(search.text) if search.text else faces).order_by(
        slot_audience.desc(nulls_last=True), "code"
    )
