"""The part of a line's price that falls on some of its days."""

from datetime import date
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from billboards.delivery.promise import DAY
from billboards.inventory.models import RatePeriod
from ooh_market.contracts.models import ContractLine
from ooh_market.pricing.quotes import DAYS_IN


def price_of_days(line: ContractLine, first: date, last: date) -> Decimal | None:
    """For a line that is priced by the period. None if it has no such price."""
    if line.price is None or not line.price_period:
        return None
    return line.price * (_periods_before(line, last + DAY) - _periods_before(line, first))


def _periods_before(line: ContractLine, day: date) -> Decimal:
    if line.price_period != RatePeriod.MONTH:
        return Decimal((day - line.start).days) / DAYS_IN[line.price_period]
    elapsed = relativedelta(day, line.start)
    months = 12 * elapsed.years + elapsed.months
    opens, closes = (line.start + relativedelta(months=each) for each in (months, months + 1))
    return months + Decimal((day - opens).days) / (closes - opens).days
