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

PRICE_FIELDS = ("rate", "rate_period", "production_charge")
DAYS_IN: dict[str, int] = {RatePeriod.DAY: 1, RatePeriod.WEEK: 7, RatePeriod.FOUR_WEEKS: 28}
PERCENT_OF_PERCENT = Fraction(1, 100 * 100)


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
        return _cost(self.price, self.production_charge)


def _cost(price: Decimal | None, production_charge: Decimal | None) -> Decimal | None:
    return None if price is None else price + (production_charge or 0)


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
        list_price, price = self._prices(face, first, last, slots, windows)
        return Quote(
            list_price=list_price,
            price=price,
            price_period="" if last else face.rate_period,
            production_charge=face.production_charge or Decimal(0),
            problem=broken_rule(face, first, last),
        )

    def costs(self, faces: Iterable[Face], first: date, last: date) -> dict[int, Decimal | None]:
        """Each face's `Quote.cost` for one slot, all day, by face id."""
        prices = ((face, self._prices(face, first, last, 1, ())[1]) for face in faces)
        return {face.pk: _cost(price, face.production_charge) for face, price in prices}

    def _prices(
        self, face: Face, first: date, last: date | None, slots: int, windows: Sequence[Window]
    ) -> tuple[Decimal, Decimal] | tuple[None, None]:
        """Before discounts, and after."""
        if face.rate is None:
            return None, None
        list_price = self.times(face.rate * Decimal(slots), self.periods(face, first, last, windows))
        return list_price, self._discounted(
            list_price, (last - first).days + 1 if last else face.minimum_days
        )

    def periods(self, face: Face, first: date, last: date | None, windows: Sequence[Window]) -> Fraction:
        """How many times the rate is due, with days weighted by their seasons. With no end, each period."""
        periods = self._seasonal_periods(face, first, last) if last else Fraction(1)
        return periods * claimed_share(face, windows, first, last) if windows else periods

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
        return self.times(amount * (100 - best) * (100 - self._extra_discount), PERCENT_OF_PERCENT)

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
