"""What the manual says that each day costs and earns, worked out one day at a time.

It imports nothing of Waypost's, so that the two cannot share a mistake.
"""

from calendar import monthrange
from dataclasses import dataclass, field
from datetime import date, timedelta
from fractions import Fraction
from math import floor, prod

DAY = timedelta(days=1)
PLAYS_A_DAY = 10
USUAL_DAYS = {"day": 1, "week": 7, "four_weeks": 28, "month": 30}


def days(first, last):
    return [first + offset * DAY for offset in range((last - first).days + 1)]


def months_after(start, months):
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return date(year, month + 1, min(start.day, monthrange(year, month + 1)[1]))


def part_of_period(period, start, day):
    if period != "month":
        return Fraction(1, USUAL_DAYS[period])
    month = 0
    while months_after(start, month + 1) <= day:
        month += 1
    return Fraction(1, (months_after(start, month + 1) - months_after(start, month)).days)


@dataclass(eq=False)
class Season:
    first: date
    last: date
    percent: int


@dataclass
class Dated:
    """Amounts, each with the period that it was set for."""

    from_day: dict = field(default_factory=dict)
    on_day: dict = field(default_factory=dict)

    def at(self, market, period, day, is_standing=False):
        begun = [first for first in self.from_day if first <= day]
        found = (not is_standing and self.on_day.get(day)) or (begun and self.from_day[max(begun)])
        return market.round(found[0] * USUAL_DAYS[period] / USUAL_DAYS[found[1]]) if found else None


@dataclass(eq=False)
class Face:
    is_screen: bool
    rate: Fraction
    period: str
    production: Fraction
    rates: Dated = field(default_factory=Dated)
    floors: Dated = field(default_factory=Dated)

    def rate_on(self, market, day, is_standing=False):
        dated = self.rates.at(market, self.period, day, is_standing)
        return self.rate if dated is None else dated

    def change(self, market, what, how, value, first, last):
        """A percentage is of the rate. What would stay the same is left alone."""
        dated = self.rates if what == "rate" else self.floors

        def now(day):
            if what == "rate":
                return self.rate_on(market, day, not last)
            return dated.at(market, self.period, day, not last)

        new = {}
        for day in days(first, last or first):
            rate = self.rate_on(market, day, not last)
            if how == "set":
                new[day] = market.round(value)
            elif rate:
                new[day] = market.round(rate * (value + 100 * (how == "percent")) / 100)
        changed = {day for day, amount in new.items() if amount != now(day)}
        for day in new if changed and how == "set" else changed:
            (dated.on_day if last else dated.from_day)[day] = new[day], self.period


@dataclass
class Market:
    coin: Fraction
    seasons: list = field(default_factory=list)

    def round(self, amount):
        return floor(amount / self.coin + Fraction(1, 2)) * self.coin

    def weight(self, day, without=()):
        covering = [each for each in self.seasons if each.first <= day <= each.last and each not in without]
        return prod(1 + Fraction(each.percent, 100) for each in covering)


@dataclass
class Terms:
    """How a contract is billed. Without a cycle, as delivered."""

    cycle: str = ""
    commission: Fraction = Fraction(0)

    def billed_through(self, lines, day):
        """The last day of the latest period that has begun by then."""
        lines = [line for line in lines if not line.is_void]
        first, end = min(line.start for line in lines), max(line.end or date.max for line in lines)
        if day < first:
            return day
        if self.cycle == "month":
            return day.replace(day=monthrange(day.year, day.month)[1])
        if self.cycle == "once" and end < date.max:
            return end
        return first + ((day - first).days // 28 * 28 + 27) * DAY


class Line:
    def __init__(self, market, face, start, end, standing=0, weekdays=range(7)):
        """As it is held, at the rates and seasons of that moment."""
        self.market, self.face, self.start, self.end, self.weekdays = market, face, start, end, weekdays
        self.rate, self.period, self.production = face.rate, face.period, market.round(face.production)
        if end is None:
            self.rate = face.rate_on(market, start, is_standing=True)
        self.is_by_period, self.is_agreed, self.is_void = end is None, False, False
        self.standing, self.negotiated, self.seasons_in_rate = standing, 0, []
        self.list_prices = {day: self._list_price(day) for day in days(start, end)} if end else {}
        self.delivered = {}
        """Plays, or 1 for a day posted."""
        self.not_due = {}
        """Plays for which the trigger did not hold."""

    def _list_price(self, day):
        dated = None if self.is_agreed else self.face.rates.at(self.market, self.face.period, day)
        rate, period = (self.rate, self.period) if dated is None else (dated, self.face.period)
        return rate * self._part(period, day) * self.market.weight(day, self.seasons_in_rate)

    def _part(self, period, day):
        return part_of_period(period, self.start, day) * (day.weekday() in self.weekdays)

    def is_below_floor(self, judged, commission):
        period, market = self.face.period, self.market
        floors = {day: floor for day in judged if (floor := self.face.floors.at(market, period, day))}
        kept = sum(map(self.price_of, floors)) * (1 - commission / 100)
        least = sum(floor * self._part(period, day) for day, floor in floors.items())
        return market.round(kept) < market.round(least)

    @property
    def _discounted(self):
        return Fraction((100 - self.standing) * (100 - self.negotiated), 100 * 100)

    @property
    def price(self):
        """For the term, or for a period."""
        whole = self.rate if self.is_by_period else sum(self.list_prices.values())
        return 0 if self.is_void else self.market.round(whole * self._discounted)

    def days_through(self, last):
        return [] if self.is_void else days(self.start, min(last, self.end or last))

    def price_of(self, day):
        if self.is_by_period:
            return self.price * part_of_period(self.period, self.start, day)
        return self.list_prices[day] * self._discounted

    def booked(self, day):
        return PLAYS_A_DAY * (day.weekday() in self.weekdays) if self.face.is_screen else 1

    def due(self, day):
        return self.booked(day) - self.not_due.get(day, 0)

    def agreed(self, through):
        return self.market.round(sum(map(self.price_of, self.days_through(through))))

    def earned(self, through):
        played = [day for day in self.days_through(through) if self.delivered.get(day)]
        return self.market.round(
            sum(self.price_of(day) * self.delivered[day] / self.booked(day) for day in played)
        )

    def production_earned(self, through):
        return self.production * any(self.delivered.get(day) for day in self.days_through(through))

    def is_short(self):
        term = self.days_through(self.end)
        return 100 * sum(self.delivered.get(day, 0) for day in term) < 90 * sum(map(self.due, term))

    def agree(self, price):
        self.is_agreed, self.standing, self.negotiated = True, 0, 0
        if self.is_by_period:
            self.rate = price
            return
        term = days(self.start, self.end)
        playing = [day for day in term if day.weekday() in self.weekdays]
        self.list_prices = {day: price / len(playing) * (day in playing) for day in term}
        self.period = self.face.period
        self.rate = price / sum(part_of_period(self.period, self.start, day) for day in playing)
        self.seasons_in_rate = [
            each for each in self.market.seasons if each.first <= self.start and self.end <= each.last
        ]

    def discount(self, percent):
        if not self.is_agreed:
            self.negotiated = percent

    def move_end(self, last):
        self.end, sold = last, self.list_prices
        if not self.is_by_period:
            self.list_prices = {
                day: sold[day] if day in sold else self._list_price(day) for day in days(self.start, last)
            }
        self.delivered = {day: count for day, count in self.delivered.items() if day <= last}

    def cancel(self, today):
        if self.start >= today:
            self.is_void, self.production = True, 0
        elif not self.end or self.end >= today:
            self.move_end(today - DAY)
