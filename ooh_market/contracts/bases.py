"""How a line is priced. Each basis answers what is agreed for some days, and what delivery has earned.

Another way to sell is one more `PricedBy` and its class in `BASES`. Amounts are for media, after discounts.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Protocol

from django.db import models

from billboards.occupancy.windows import days_between
from ooh_market.pricing.periods import parts_of_periods
from ooh_market.pricing.runs import DAY, FrozenPrice, Run, to_money
from waypost.core.money import format_money

if TYPE_CHECKING:
    from billboards.delivery.promise import Promise
    from ooh_market.contracts.models import ContractLine


class PricedBy(models.TextChoices):
    TERM = "term", "The whole term"
    PERIOD = "period", "The period, until further notice"
    THOUSAND = "thousand", "The thousand impressions"
    VOID = "void", "Nothing: cancelled before it ran"


class Delivery(Protocol):
    """Plays, or days posted, from a line's first counted day through another."""

    promise: "Promise"
    first: date
    through: date
    delivered: int
    delivered_by_day: Counter[date]
    amounts_by_day: dict[date, Decimal]
    """What impressions earned, on a line that is sold by the thousand."""


@dataclass
class Stretch:
    """Days on which every promised play, or day posted, is worth the same."""

    first: date
    last: date
    price: Fraction
    promised: int

    @property
    def days(self) -> Iterator[date]:
        return days_between(self.first, self.last)


class Basis:
    unit = ""
    """What `ContractLine.price` is for, in words, unless it is for the whole line."""
    is_billed_ahead = False
    """Whether a contract that is billed in advance can bill it so, before it has delivered."""

    def __init__(self, line: "ContractLine") -> None:
        self.line = line

    def runs(self, first: date, last: date) -> Iterator[Run]:
        """What each of the line's days between those two costs."""
        raise NotImplementedError

    @property
    def total(self) -> Decimal | None:
        """None while the price is on request, or the line has no end."""
        return self.line.price

    @property
    def discount(self) -> Decimal:
        """How far the total is under the list price."""
        return max((self.line.list_price or 0) - (self.line.price or Decimal(0)), Decimal(0))

    @property
    def label(self) -> str:
        if self.line.price is None:
            return "Price on request"
        return format_money(self.line.price) + (self.unit and f" / {self.unit}")

    def agreed(self, first: date, last: date) -> Decimal | None:
        """For those days. Cumulative sums are rounded, so any split of a line adds up to its total."""
        if self.line.price is None:
            return None
        return self._through(last) - self._through(min(max(first, self.line.start) - DAY, last))

    def due(self, delivery: Delivery) -> Decimal | None:
        """What would have been earned if all that was promised had been delivered."""
        if self.line.price is None:
            return None
        return to_money(sum((each.price for each in self.stretches(delivery)), Fraction(0)))

    def earned(self, delivery: Delivery) -> Decimal:
        """Each play or day earns its own day's price. Any extra makes up for the earliest missed."""
        if self.line.price is None or not delivery.delivered:
            return Decimal(0)
        stretches, by_day = self.stretches(delivery), delivery.delivered_by_day
        spare, on_time = delivery.delivered, []
        for each in stretches:
            own = sum(by_day[day] for day in each.days)
            on_time.append(min(own, each.promised, spare))
            spare -= on_time[-1]
        earned = Fraction(0)
        for each, own in zip(stretches, on_time, strict=True):
            made_up = min(each.promised - own, spare)
            spare -= made_up
            earned += each.price * (own + made_up) / (each.promised or 1)
        return to_money(earned)

    def stretches(self, delivery: Delivery) -> list[Stretch]:
        """The counted days. Those with a price but no plays go with the days before them.

        So do the small hours of a window that opened the evening before, which is where they are priced.
        """
        stretches: list[Stretch] = []
        for each in self._alike(delivery.promise.booked, delivery.first, delivery.through):
            stands_alone = each.promised and (each.price or self._opens_on(each.first))
            if not stretches or (stands_alone and stretches[-1].promised):
                stretches.append(each)
            else:
                earlier = stretches.pop()
                price, promised = earlier.price + each.price, earlier.promised + each.promised
                stretches.append(Stretch(earlier.first, each.last, price, promised))
        return [each for each in stretches if each.promised]

    def _opens_on(self, day: date) -> bool:
        """Tells a day that a season made free from one that only finishes the night before."""
        windows = self.line.play_windows
        is_in_term = day <= (self.line.end or day)
        return is_in_term and (not windows or any(day.weekday() in each.weekdays for each in windows))

    def _alike(self, booked: "Promise", first: date, last: date) -> Iterator[Stretch]:
        """Days in a row that have one price and one promise."""
        for run in self.runs(first, last):
            if booked.is_digital:
                for plays, alike in groupby(days_between(run.first, run.last), booked.on):
                    days = list(alike)
                    yield Stretch(days[0], days[-1], run.a_day * len(days), plays * len(days))
            else:
                yield Stretch(run.first, run.last, run.amount, booked.between(run.first, run.last))
            first = run.last + DAY
        if overnight := booked.between(first, last):
            yield Stretch(first, first, Fraction(0), overnight)

    @cached_property
    def _frozen(self) -> FrozenPrice | None:
        return FrozenPrice.from_json(self.line.frozen) if self.line.frozen else None

    def _through(self, day: date) -> Decimal:
        is_over = self.line.end and day >= self.line.end  # a last night's hours may be priced on the next day
        return to_money(self._exact(self.line.start, date.max if is_over else day))

    def _exact(self, first: date, last: date) -> Fraction:
        return sum((run.amount for run in self.runs(first, last)), Fraction(0))


class Term(Basis):
    """One price for the whole term, frozen by the day."""

    is_billed_ahead = True

    def runs(self, first: date, last: date) -> Iterator[Run]:
        if frozen := self._frozen:
            for run in frozen.between(first, last):
                yield run._replace(a_day=run.a_day * frozen.after_discounts)


class PerPeriod(Basis):
    """A price for each week, month or other period until further notice. It stays when the line is ended."""

    is_billed_ahead = True

    @property
    def unit(self) -> str:  # type: ignore[override]
        return self.line.get_price_period_display().lower()

    @property
    def total(self) -> Decimal | None:
        return self.agreed(self.line.start, self.line.end) if self.line.end else None

    @property
    def discount(self) -> Decimal:
        return Decimal(0)

    def runs(self, first: date, last: date) -> Iterator[Run]:
        line = self.line
        days = max(first, line.start), min(last, line.end or last)
        for part in parts_of_periods(line.price_period, line.start, *days):
            yield part._replace(a_day=part.a_day * Fraction(line.price or 0))

    def _alike(self, booked: "Promise", first: date, last: date) -> Iterator[Stretch]:
        if self._frozen and self._frozen.averaged_through and first <= self._frozen.averaged_through:
            through = min(self._frozen.averaged_through, last)
            yield Stretch(first, through, self._exact(first, through), booked.between(first, through))
            first = through + DAY
        yield from super()._alike(booked, first, last)


class PerPlay(Basis):
    """A line that waits for a trigger pays only for the plays that fall due, each at its booked price."""

    def runs(self, first: date, last: date) -> Iterator[Run]:
        """The most that it can cost."""
        return self.line.basis.runs(first, last)

    def stretches(self, delivery: Delivery) -> list[Stretch]:
        stretches = self.line.basis.stretches(delivery)
        for each in stretches:
            due = delivery.promise.between(each.first, each.last)
            each.price, each.promised = each.price * due / each.promised, due
        return stretches


class PerThousand(Basis):
    """A screen of a campaign that is sold by the impression, and always billed as delivered.

    Its price and impressions are its expected part of the campaign's. It may earn more or less than that,
    but the campaign's lines together never earn more than their prices.
    """

    def runs(self, first: date, last: date) -> Iterator[Run]:
        line = self.line
        assert line.end, "a guarantee has a last day"
        if (first := max(first, line.start)) <= (last := min(last, line.end)):
            yield Run(first, last, Fraction(line.price or 0) / ((line.end - line.start).days + 1))

    def due(self, delivery: Delivery) -> Decimal:
        """No screen owes anything by itself."""
        return self.earned(delivery)

    def earned(self, delivery: Delivery) -> Decimal:
        return sum(delivery.amounts_by_day.values(), Decimal(0))


class Void(Basis):
    """Cancelled before its first day: it keeps its dates, and costs nothing."""

    def runs(self, first: date, last: date) -> Iterator[Run]:
        return iter(())


BASES: dict[str, type[Basis]] = {
    PricedBy.TERM: Term,
    PricedBy.PERIOD: PerPeriod,
    PricedBy.THOUSAND: PerThousand,
    PricedBy.VOID: Void,
}
