"""How much of a face's open time a set of play windows amounts to."""

from collections.abc import Sequence
from datetime import date, timedelta
from fractions import Fraction

from billboards.inventory.models import Face
from billboards.occupancy.windows import Window, dayparts_touched

EVERY_HOUR = range(24)


def claimed_share(face: Face, windows: Sequence[Window], first: date, last: date | None) -> Fraction:
    """What is paid for: whole dayparts, since nobody else can buy the rest of one."""
    return _share(face, windows, face.daypart_starts, first, last)


def played_share(face: Face, windows: Sequence[Window], first: date, last: date | None) -> Fraction:
    """What is seen: the open hours in which the windows play."""
    return _share(face, windows, EVERY_HOUR, first, last)


def _share(
    face: Face, windows: Sequence[Window], starts: Sequence[int], first: date, last: date | None
) -> Fraction:
    if not windows:
        return Fraction(1)
    last = last or first + timedelta(days=6)  # windows repeat weekly
    open_hours, ends = set(face.open_hours), [*starts[1:], 24]
    hours_in = [len(open_hours.intersection(range(*bounds))) for bounds in zip(starts, ends, strict=True)]
    hours = sum(hours_in[part] for _, part in dayparts_touched(windows, starts, first, last))
    return min(Fraction(hours, len(open_hours) * ((last - first).days + 1)), Fraction(1))
