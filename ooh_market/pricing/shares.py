"""How much of a face's open time a set of play windows amounts to."""

from collections.abc import Sequence
from datetime import date, timedelta
from fractions import Fraction
from itertools import pairwise

from billboards.inventory.models import Face
from billboards.occupancy.windows import Window, dayparts_touched, days_between

EVERY_HOUR = range(24)
WHOLE_DAYS = (Fraction(1),) * 7
A_SUNDAY = date(2000, 1, 2)


def claimed_shares(face: Face, windows: Sequence[Window]) -> tuple[Fraction, ...]:
    """What is paid for on each weekday, from Monday: whole dayparts, as nobody else can buy the rest of one.

    A window that runs past midnight is paid for on the day that it opens.
    """
    if not windows:
        return WHOLE_DAYS
    starts, open_hours = face.daypart_starts, set(face.open_hours)
    ends = [*starts[1:], 24]
    hours_in = [len(open_hours.intersection(range(*bounds))) for bounds in zip(starts, ends, strict=True)]
    days = days_between(A_SUNDAY, A_SUNDAY + timedelta(days=7))
    touched = [set(dayparts_touched(windows, starts, day, day)) for day in days]
    return tuple(
        Fraction(sum(hours_in[part] for _, part in today - yesterday), len(open_hours))
        for yesterday, today in pairwise(touched)
    )


def played_share(face: Face, windows: Sequence[Window], first: date, last: date | None) -> Fraction:
    """What is seen: the open hours in which the windows play."""
    if not windows:
        return Fraction(1)
    last = last or first + timedelta(days=6)  # windows repeat weekly
    open_hours = set(face.open_hours)
    hours = sum(hour in open_hours for _, hour in dayparts_touched(windows, EVERY_HOUR, first, last))
    return min(Fraction(hours, len(open_hours) * ((last - first).days + 1)), Fraction(1))
