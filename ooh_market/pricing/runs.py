"""A price frozen by the day. Fractions keep it exact: only sums of days are ever rounded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, Self

from waypost.core.money import round_money

DAY = timedelta(days=1)


def to_money(exact: Fraction) -> Decimal:
    return round_money(Decimal(exact.numerator) / exact.denominator)


class Run(NamedTuple):
    """Days in a row that have one list price."""

    first: date
    last: date
    a_day: Fraction

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def amount(self) -> Fraction:
        return self.a_day * self.days


def joined(runs: Iterable[Run]) -> tuple[Run, ...]:
    """The same days in as few runs as they need."""
    fewest: list[Run] = []
    for run in runs:
        if fewest and fewest[-1].a_day == run.a_day and fewest[-1].last + DAY == run.first:
            fewest[-1] = fewest[-1]._replace(last=run.last)
        else:
            fewest.append(run)
    return tuple(fewest)


@dataclass(frozen=True)
class FrozenPrice:
    """All that a line's price rests on, so that nothing need read a rate or a season for its days again."""

    rate: Fraction
    """For all of its slots, before seasons and discounts. Days that are added cost this."""
    period: str
    runs: tuple[Run, ...] = ()
    """A line that is sold until further notice has none."""
    standing_percent: Fraction = Fraction(0)
    negotiated_percent: Fraction = Fraction(0)
    seasons_in_rate: tuple[int, ...] = ()
    """The ids of those that covered every day of an agreed price, and so are not charged on top of it."""
    averaged_through: date | None = None
    """On a line by the period that 0.2.0 stored, each play or day up to then earns their average price."""

    @property
    def after_discounts(self) -> Fraction:
        return (1 - self.standing_percent / 100) * (1 - self.negotiated_percent / 100)

    def between(self, first: date = date.min, last: date = date.max) -> Iterator[Run]:
        for run in self.runs:
            if max(run.first, first) <= min(run.last, last):
                yield Run(max(run.first, first), min(run.last, last), run.a_day)

    def list_price(self, first: date = date.min, last: date = date.max) -> Fraction:
        return sum((run.amount for run in self.between(first, last)), Fraction(0))

    def cut(self, last: date) -> Self:
        return replace(self, runs=tuple(self.between(last=last)))

    def extended(self, added: Iterable[Run]) -> Self:
        return replace(self, runs=joined([*self.runs, *added]))

    def to_json(self) -> dict[str, Any]:
        return {
            "rate": str(self.rate),
            "period": self.period,
            "runs": [[str(part) for part in run] for run in self.runs],
            "discounts": [str(self.standing_percent), str(self.negotiated_percent)],
            "seasons_in_rate": list(self.seasons_in_rate),
            **({"averaged_through": str(self.averaged_through)} if self.averaged_through else {}),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        runs = tuple(
            Run(date.fromisoformat(first), date.fromisoformat(last), Fraction(a_day))
            for first, last, a_day in stored["runs"]
        )
        standing, negotiated = map(Fraction, stored["discounts"])
        seasons = tuple(stored["seasons_in_rate"])
        averaged = date.fromisoformat(stored["averaged_through"]) if "averaged_through" in stored else None
        return cls(Fraction(stored["rate"]), stored["period"], runs, standing, negotiated, seasons, averaged)
