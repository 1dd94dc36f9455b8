"""A face's months, day by day. They say how much is free, and never who has the rest."""

from dataclasses import dataclass
from datetime import date

from dateutil.relativedelta import relativedelta

from billboards.inventory.models import Face
from billboards.occupancy.availability import free_slots
from billboards.occupancy.windows import days_between
from ooh_market.portal.dates import Dates

MONTHS = 6


@dataclass(frozen=True)
class Day:
    date: date
    state: str
    free_slots: int
    is_chosen: bool


def months(face: Face, dates: Dates) -> list[list[Day]]:
    first = dates.first.replace(day=1)
    last = first + relativedelta(months=MONTHS, days=-1)
    today, by_month = face.today(), dict[int, list[Day]]()
    for day, free in zip(days_between(first, last), free_slots([face], first, last)[0].tolist(), strict=True):
        state = "past" if day < today else "taken" if free <= 0 else "partly" if free < face.slots else "free"
        by_month.setdefault(day.month, []).append(Day(day, state, free, dates.first <= day <= dates.last))
    return list(by_month.values())
