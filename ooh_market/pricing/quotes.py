"""The price of a face for some dates. Fractions keep it exact until one rounding to money."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any

from django.db.models import Q

from billboards.inventory.models import Face
from billboards.occupancy.windows import Window, days_between
from ooh_market.advertisers.models import Advertiser
from ooh_market.pricing.cards import Card, Span
from ooh_market.pricing.models import DatedRate, Discount, Season
from ooh_market.pricing.periods import parts_of_periods
from ooh_market.pricing.rules import broken_rule
from ooh_market.pricing.runs import DAY, FrozenPrice, Run, joined
from ooh_market.pricing.shares import WHOLE_DAYS, claimed_shares
from waypost.core.money import round_money

PRICE_FIELDS = ("rate", "rate_period", "production_charge")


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
    """The dated rates, the seasons and one advertiser's discounts, read once for any number of quotes."""

    def __init__(self, advertiser: Advertiser | None = None, extra_discount: Decimal = Decimal(0)) -> None:
        self._advertiser, self._extra_discount = advertiser, Fraction(extra_discount)
        self._smallest_coin = round_money(Decimal(0))
        self._known_weights: dict[tuple[object, ...], tuple[Run, ...]] = {}
        self._known_seasons: dict[tuple[str, str], tuple[Season, ...]] = {}
        self._known_worths: dict[tuple[object, ...], tuple[Fraction, Fraction]] = {}
        self._card = Card(DatedRate)

    def read(self, faces: Iterable[Face], first: date, last: date | None) -> None:
        """Before many quotes within those days, which would otherwise take a query each."""
        self._card.read(faces, first, last or first)

    def rates(self, face: Face, first: date, last: date) -> tuple[Span, ...]:
        return self._card.spans(face, first, last, face.rate)

    def quote(
        self, face: Face, first: date, last: date | None, slots: int = 1, windows: Sequence[Window] = ()
    ) -> Quote:
        list_price, price = self._prices(face, first, last, slots, windows)
        return Quote(
            list_price=list_price,
            price=price,
            price_period="" if last else face.rate_period,
            production_charge=self.production_charge(face),
            problem=broken_rule(face, first, last),
        )

    def costs(self, faces: Collection[Any], first: date, last: date) -> dict[int, Decimal | None]:
        """Each face's or `PricedListing`'s `Quote.cost` for one slot, all day, by face id."""
        prices: dict[tuple[object, ...], Decimal | None] = {}  # thousands of faces have few rates
        costs = {}
        self.read(faces, first, last)
        for face in faces:
            alike = (self.rates(face, first, last), face.rate_period, *self._seasons_of(face))
            if alike not in prices:
                prices[alike] = self._prices(face, first, last, 1, ())[1]
            price = prices[alike]
            costs[face.pk] = None if price is None else price + self.production_charge(face)
        return costs

    def production_charge(self, face: Face) -> Decimal:
        return Decimal(face.production_charge or 0).quantize(self._smallest_coin, ROUND_HALF_UP)

    def freeze(
        self, face: Face, first: date, last: date | None, slots: int = 1, windows: Sequence[Window] = ()
    ) -> FrozenPrice | None:
        """Today's price, day by day. None is price on request."""
        shares = claimed_shares(face, windows)
        days = (last - first).days + 1 if last else face.minimum_days
        best = Fraction(self.standing_discount(days))
        if last is None:
            if (standing := self._card.standing(face, first, face.rate)) is None:
                return None
            rate = Fraction(standing) * slots * sum(shares) / 7
            return FrozenPrice(rate, face.rate_period, (), best, self._extra_discount)
        runs: list[Run] = []
        for since, until, amount in self.rates(face, first, last):
            if amount is None:
                return None
            rate = Fraction(amount) * slots
            weights = self._weights(face.rate_period, first, since, until, self._seasons_of(face), shares)
            runs += _times(weights, rate)
        if face.rate is not None:  # what added days cost where no dated rate covers them
            rate = Fraction(face.rate) * slots
        return FrozenPrice(rate, face.rate_period, joined(runs), best, self._extra_discount)

    def spread(
        self, price: Decimal, face: Face, first: date, last: date, windows: Sequence[Window] = ()
    ) -> FrozenPrice:
        """A price that was agreed for the whole term, evenly over the days on which it plays."""
        shares = claimed_shares(face, windows)
        days, periods = (
            self._weights(each, first, first, last, (), shares) for each in ("day", face.rate_period)
        )
        if not _total(days):  # an imported line may never play
            return self.spread(price, face, first, last)
        throughout = tuple(
            each.pk for each in self._seasons_of(face) if all(map(each.covers, days_between(first, last)))
        )
        runs = _times(days, Fraction(price) / _total(days))
        return FrozenPrice(
            Fraction(price) / _total(periods), face.rate_period, runs, seasons_in_rate=throughout
        )

    def extend(
        self,
        frozen: FrozenPrice,
        face: Face,
        term: tuple[date, date],
        last: date,
        windows: Sequence[Window],
        slots: int | None,
    ) -> FrozenPrice:
        """With the days from the term's end to `last`, at their dated or else the frozen rate, with seasons.

        Without `slots` the price was agreed, and its rate holds whatever the card says.
        """
        start, end = term
        seasons = tuple(each for each in self._seasons_of(face) if each.pk not in frozen.seasons_in_rate)
        shares = claimed_shares(face, windows)
        spans = self._card.spans(face, end + DAY, last) if slots else [Span(end + DAY, last, None)]
        for since, until, dated in spans:
            period, rate = frozen.period, frozen.rate
            if slots and dated is not None:
                period, rate = face.rate_period, Fraction(dated) * slots
            frozen = frozen.extended(
                _times(self._weights(period, start, since, until, seasons, shares), rate)
            )
        return frozen

    def flat(self, face: Face, start: date, span: Span, slots: int, windows: Sequence[Window]) -> Fraction:
        """What a span's amount comes to, without seasons, on a line that began on `start`."""
        shares = claimed_shares(face, windows)
        weights = self._weights(face.rate_period, start, span.first, span.last, (), shares)
        return _total(weights) * Fraction(span.amount or 0) * slots

    def standing_discount(self, days: int) -> Decimal:
        """The best percentage for a flight of that length."""
        return max(
            (each.percent for each in self._discounts if days >= each.minimum_days), default=Decimal(0)
        )

    def seasons_on(self, face: Face, day: date) -> list[Season]:
        return [season for season in self._seasons_of(face) if season.covers(day)]

    @cached_property
    def _seasons(self) -> list[Season]:
        return list(Season.objects.all())

    @cached_property
    def _discounts(self) -> list[Discount]:
        return list(Discount.objects.filter(Q(advertiser=None) | Q(advertiser=self._advertiser)))

    def _seasons_of(self, face: Face) -> tuple[Season, ...]:
        if (alike := (face.kind, face.area)) not in self._known_seasons:
            self._known_seasons[alike] = tuple(each for each in self._seasons if each.applies_to(face))
        return self._known_seasons[alike]

    def _prices(
        self, face: Face, first: date, last: date | None, slots: int, windows: Sequence[Window]
    ) -> tuple[Decimal, Decimal] | tuple[None, None]:
        """Before discounts, and after."""
        spans = self.rates(face, first, last) if last and not windows else ()
        rate = Fraction(spans[0].amount or 0) * slots if len(spans) == 1 else 0
        # At one rate throughout, a price is in proportion to it, so faces that are alike share the work.
        alike = (first, last, face.rate_period, self._seasons_of(face))
        if rate and (known := self._known_worths.get(alike)):
            return self._rounded(known[0] * rate), self._rounded(known[1] * rate)
        if not (frozen := self.freeze(face, first, last, slots, windows)):
            return None, None
        list_price = frozen.list_price() if last else frozen.rate
        price = list_price * frozen.after_discounts
        if rate:
            self._known_worths[alike] = list_price / rate, price / rate
        return self._rounded(list_price), self._rounded(price)

    def _weights(
        self,
        period: str,
        start: date,
        first: date,
        last: date,
        seasons: tuple[Season, ...],
        shares: tuple[Fraction, ...],
    ) -> tuple[Run, ...]:
        """What each day costs at a rate of 1."""
        parts = parts_of_periods(period, start, first, last)
        if not seasons and shares is WHOLE_DAYS:  # as for nearly every line of a large import
            return joined(parts)
        key = (period, start, first, last, seasons, shares)
        if key not in self._known_weights:
            self._known_weights[key] = joined(
                Run(day, day, part.a_day * shares[day.weekday()] * _seasonal(seasons, day))
                for part in parts
                for day in days_between(part.first, part.last)
            )
        return self._known_weights[key]

    def _rounded(self, exact: Fraction) -> Decimal:
        return (Decimal(exact.numerator) / exact.denominator).quantize(self._smallest_coin, ROUND_HALF_UP)


def quote_faces(
    faces: Collection[Face], first: date, last: date, advertiser: Advertiser | None = None
) -> dict[int, Quote]:
    """One slot of each face, all day, by face id. Three queries, however many faces."""
    price_list = PriceList(advertiser)
    price_list.read(faces, first, last)
    return {face.pk: price_list.quote(face, first, last) for face in faces}


def _seasonal(seasons: Iterable[Season], day: date) -> Fraction | int:
    return prod(1 + Fraction(each.percent) / 100 for each in seasons if each.covers(day))


def _times(runs: Iterable[Run], factor: Fraction) -> tuple[Run, ...]:
    return tuple(Run(run.first, run.last, run.a_day * factor) for run in runs)


def _total(runs: Iterable[Run]) -> Fraction:
    return sum((run.amount for run in runs), Fraction(0))
