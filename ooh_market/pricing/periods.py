"""Rate periods, counted by the day. Months run from a line's first day: 15 January to 14 February is one."""

from collections.abc import Iterator
from datetime import date
from fractions import Fraction
from itertools import count

from dateutil.relativedelta import relativedelta

from billboards.inventory.models import RatePeriod
from ooh_market.pricing.runs import DAY, Run

DAYS_IN: dict[str, int] = {
    RatePeriod.DAY: 1,
    RatePeriod.WEEK: 7,
    RatePeriod.TWO_WEEKS: 14,
    RatePeriod.FOUR_WEEKS: 28,
}
MONTHS_IN: dict[str, int] = {RatePeriod.MONTH: 1, RatePeriod.YEAR: 12}
USUAL_DAYS = {**DAYS_IN, RatePeriod.MONTH: 30, RatePeriod.YEAR: 365}


def parts_of_periods(period: str, start: date, first: date, last: date) -> Iterator[Run]:
    """What part of its period each day from `first` to `last` is, on a line that began on `start`."""
    if first > last:
        return
    if period in DAYS_IN:
        yield Run(first, last, Fraction(1, DAYS_IN[period]))
        return
    months = MONTHS_IN[period]
    for month in count(step=months):
        opens, next_opens = (start + relativedelta(months=each) for each in (month, month + months))
        if opens > last:
            return
        if next_opens > first:
            yield Run(max(opens, first), min(next_opens - DAY, last), Fraction(1, (next_opens - opens).days))
