"""The price of a face for some dates. Fractions keep it exact until one rounding to money."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from itertools import count
from math import prod

from dateutil.relativedelta import relativedelta
from django.db.models import Q

from billboards.inventory.models import Face, RatePeriod
from billboards.occupancy.windows import Window, days_between
from ooh_market.advertisers.models import Advertiser
from ooh_market.pricing.models import Discount, Season
from ooh_market.pricing.rules import broken_rule
from ooh_market.pricing.shares import claimed_share
from waypost.core.money import round_money

DAYS_IN: dict[str, int] = {RatePeriod.DAY: 1, RatePeriod.WEEK: 7, RatePeriod.FOUR_WEEKS: 28}


@dataclass(frozen=True)
class Quote:
    list_price: Decimal | None
    """With seasons, before discounts. None is price on request."""
    price: Decimal | None
    """After discounts, before production and tax."""
    price_period: str
    """What the prices are for until further notice; empty when they are for the whole term."""
    production_charge: Decimal
    problem: str
    """The selling rule that the dates break, if any."""

    @property
    def is_allowed(self) -> bool:
        return not self.problem

    @property
    def cost(self) -> Decimal | None:
        """With production, before tax."""
        return None if self.price is None else self.price + self.production_charge


class PriceList:
    """The seasons and one advertiser's discounts, read once for any number of quotes."""

    def __init__(self, advertiser: Advertiser | None = None, extra_discount: Decimal = Decimal(0)) -> None:
        self._seasons = list(Season.objects.all())
        self._discounts = list(Discount.objects.filter(Q(advertiser=None) | Q(advertiser=advertiser)))
        self._extra_discount = extra_discount
        self._smallest_coin = round_money(Decimal(0))
        self._periods: dict[tuple[object, ...], Fraction] = {}

    def quote(
        self, face: Face, first: date, last: date | None, slots: int = 1, windows: Sequence[Window] = ()
    ) -> Quote:
        list_price = price = None
        if face.rate is not None:
            list_price = self.times(face.rate * Decimal(slots), self.periods(face, first, last, windows))
            price = self._discounted(list_price, (last - first).days + 1 if last else face.minimum_days)
        return Quote(
            list_price=list_price,
            price=price,
            price_period="" if last else face.rate_period,
            production_charge=face.production_charge or Decimal(0),
            problem=broken_rule(face, first, last),
        )

    def periods(self, face: Face, first: date, last: date | None, windows: Sequence[Window]) -> Fraction:
        """How many times the rate is due, with days weighted by their seasons. With no end, each period."""
        share = claimed_share(face, windows, first, last)
        return share * self._seasonal_periods(face, first, last) if last else share

    def _seasonal_periods(self, face: Face, first: date, last: date) -> Fraction:
        seasons = [season for season in self._seasons if season.applies_to(face)]
        key = (face.rate_period, first, last, *(season.pk for season in seasons))
        if key not in self._periods:
            days = zip(days_between(first, last), _day_weights(face.rate_period, first), strict=False)
            self._periods[key] = Fraction(
                sum(
                    weight * prod(1 + Fraction(each.percent) / 100 for each in seasons if each.covers(day))
                    for day, weight in days
                )
            )
        return self._periods[key]

    def _discounted(self, amount: Decimal, days: int) -> Decimal:
        best = max((each.percent for each in self._discounts if days >= each.minimum_days), default=0)
        return self.times(amount * (100 - best) * (100 - self._extra_discount), Fraction(1, 100 * 100))

    def times(self, amount: Decimal, factor: Fraction) -> Decimal:
        return (amount * factor.numerator / factor.denominator).quantize(self._smallest_coin, ROUND_HALF_UP)


def quote_faces(
    faces: Iterable[Face], first: date, last: date, advertiser: Advertiser | None = None
) -> dict[int, Quote]:
    """One slot of each face, all day, by face id. Two queries, however many faces."""
    price_list = PriceList(advertiser)
    return {face.pk: price_list.quote(face, first, last) for face in faces}


def _day_weights(period: str, first: date) -> Iterator[Fraction]:
    """Each day's part of its period. Months run from the first day, so 15 January to 14 February is one."""
    start = first
    for number in count(1):
        is_month = period == RatePeriod.MONTH
        end = first + relativedelta(months=number) if is_month else start + timedelta(days=DAYS_IN[period])
        length = (end - start).days
        yield from [Fraction(1, length)] * length
        start = end
