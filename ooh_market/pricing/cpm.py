"""The price of a thousand impressions."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from math import prod

import numpy as np

from billboards.inventory.models import Face
from billboards.occupancy.windows import days_between
from ooh_market.advertisers.models import Advertiser
from ooh_market.pricing.models import CpmFloor, CpmRate
from ooh_market.pricing.quotes import PriceList
from waypost.core.money import round_money, smallest_unit


def venue_family(venue: int | None) -> list[int]:
    """The venue type and those above it. A child's id is its parent's and two more digits."""
    return [] if venue is None else [each for each in (venue, venue // 100, venue // 10_000) if each]


class DailyCpms:
    """CPM rates, or floors, by screen and day."""

    def __init__(self, model: type[CpmRate | CpmFloor]) -> None:
        # For the same screens, one with a last day holds, then the one that began last, then the newer.
        self._rows: dict[tuple[str, int | None], list[CpmRate | CpmFloor]] = defaultdict(list)
        rows: list[CpmRate | CpmFloor] = list(model.objects.order_by("pk"))
        for row in sorted(rows, key=lambda row: (bool(row.last_day), row.first_day or date.min)):
            self._rows[row.area.casefold(), row.venue_type].insert(0, row)
        self._known: dict[tuple[object, ...], list[Decimal | None]] = {}

    def of(self, face: Face, first: date, last: date) -> list[Decimal | None]:
        """One for its area comes before one for everywhere, and then the one nearest to its venue type."""
        if (key := (face.area, face.venue_type, first, last)) not in self._known:
            venues = [*venue_family(face.venue_type), None]
            scopes = [(area, venue) for area in (face.area.casefold(), "") for venue in venues]
            rows = [row for scope in scopes for row in self._rows.get(scope, ())]
            self._known[key] = [
                next((row.cpm for row in rows if row.covers(day)), None) for day in days_between(first, last)
            ]
        return self._known[key]


class CpmCard:
    def __init__(self, advertiser: Advertiser) -> None:
        self._rates, self._price_list = DailyCpms(CpmRate), PriceList(advertiser)

    def covers(self, face: Face, first: date, last: date) -> bool:
        return all(self._rates.of(face, first, last))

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
        rates = np.array(
            [[float(rate or 0) for rate in self._rates.of(face, first, last)] for face in screens]
        )
        weights = audience if audience.any() else None
        mean = np.average(rates * [seasons[face.area] for face in screens], weights=weights)
        discounted = Decimal(f"{mean:.8f}") * (100 - self._price_list.standing_discount(len(days))) / 100
        return max(round_money(discounted), smallest_unit())
