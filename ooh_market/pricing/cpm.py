"""The price of a thousand impressions."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from math import prod

import numpy as np

from billboards.inventory.models import Face
from billboards.occupancy.windows import days_between
from ooh_market.advertisers.models import Advertiser
from ooh_market.pricing.models import CpmRate
from ooh_market.pricing.quotes import PriceList
from waypost.core.money import round_money, smallest_unit


def venue_family(venue: int | None) -> list[int]:
    """The venue type and those above it. A child's id is its parent's and two more digits."""
    return [] if venue is None else [each for each in (venue, venue // 100, venue // 10_000) if each]


class CpmCard:
    def __init__(self, advertiser: Advertiser) -> None:
        # Of two rates for the same screens, the newer holds.
        self._rates = {
            (each.area.casefold(), each.venue_type): each.cpm for each in CpmRate.objects.order_by("pk")
        }
        self._price_list = PriceList(advertiser)

    def rate(self, face: Face) -> Decimal | None:
        """One for its area comes before one for everywhere, and then the one nearest to its venue type."""
        venues = [*venue_family(face.venue_type), None]
        keys = ((area, venue) for area in (face.area.casefold(), "") for venue in venues)
        return next((self._rates[key] for key in keys if key in self._rates), None)

    def blended(self, screens: Sequence[Face], first: date, last: date, audience: np.ndarray) -> Decimal:
        """The rates with their seasons, weighted by that audience of (screens, days), less any discount."""
        days = list(days_between(first, last))
        seasons = {
            area: [
                prod(1 + float(each.percent) / 100 for each in self._price_list.seasons_on(face, day))
                for day in days
            ]
            for area, face in {face.area: face for face in screens}.items()
        }
        rates = np.array([float(self.rate(face) or 0) for face in screens])[:, None]
        weights = audience if audience.any() else None
        mean = np.average(rates * [seasons[face.area] for face in screens], weights=weights)
        discounted = Decimal(f"{mean:.8f}") * (100 - self._price_list.standing_discount(len(days))) / 100
        return max(round_money(discounted), smallest_unit())
