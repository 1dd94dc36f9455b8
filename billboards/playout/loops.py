"""Turns counts of plays into a day of spots: evenly spaced, and with competitors kept apart."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from billboards.rules.days import Day
from billboards.rules.reading import Ad

SPARE = -1
"""A spot for house content."""
GOLDEN_RATIO = (5**0.5 - 1) / 2

Loop = tuple[int, ...]
Counts = tuple[int, ...]


def lay_out(day: Day, plays: np.ndarray) -> np.ndarray:
    """The ad in each spot of the day, as its row in `plays`."""
    spots = np.full(day.grid.spots, SPARE, np.int16)
    if not day.ads:
        return spots
    rivals_together = sorted(range(len(day.ads)), key=lambda row: day.ads[row].separation_group)
    rows_back = np.argsort(rivals_together)

    @cache
    def loop_after(previous: int, counts: Counts) -> Loop:
        return _follow(day.ads, previous, _arrange(day.ads, counts, day.grid.slots))

    @cache
    def period_after(previous: int, counts: Counts, loops: int) -> np.ndarray:
        order = [previous]
        for in_loop in _spread(counts, loops)[:, rows_back].tolist():
            order += loop_after(order[-1], tuple(in_loop))
        return np.array(order[1:], np.int16)

    previous, filled = SPARE, 0
    for counts, loops in zip(plays[rivals_together].T.tolist(), day.loops.tolist(), strict=True):
        period = period_after(previous, tuple(counts), loops)
        spots[filled : filled + len(period)] = period
        previous, filled = int(period[-1]), filled + len(period)
    return spots


@cache
def _even_ranks(count: int) -> np.ndarray:
    """A permutation in which the places of any run of consecutive ranks are evenly spaced."""
    return np.argsort(np.argsort(np.arange(count) * GOLDEN_RATIO % 1))


def _spread(counts: Counts, loops: int) -> np.ndarray:
    """Plays as (loops, ads).

    The ads' plays are dealt round the loops in one sweep, so any run of neighbouring ads, like a category or
    all of them, gets the same number in every loop, to within one. A period's limits then hold in each loop.
    """
    return np.diff((np.cumsum((0, *counts)) + loops - 1 - _even_ranks(loops)[:, None]) // loops)


def _arrange(ads: Sequence[Ad], counts: Counts, slots: int) -> Loop:
    """Order one loop so that it can follow itself. Each category is a list of blocks of one owner's plays."""
    groups: dict[str | int, list[list[int]]] = defaultdict(list)
    for row, count in enumerate(counts):
        groups[ads[row].separation_group or row] += [[row] for _ in range(count)]
    largest, *others = sorted(groups.values(), key=len, reverse=True)
    between = [block for group in others for block in group] + [[SPARE]] * (slots - sum(counts))
    while len(largest) > max(len(between), 1):
        by_owner = defaultdict(list)
        for block in sorted(largest, key=len):
            by_owner[ads[block[0]].owner].append(block)
        kept, merged, *_ = max(by_owner.values(), key=len)
        largest = [block for block in largest if block is not merged]
        kept += merged
    columns = largest or [[]]
    for place, block in enumerate(between):
        columns[place % len(columns)] += block
    return tuple(row for column in columns for row in column)


def _follow(ads: Sequence[Ad], previous: int, loop: Loop) -> Loop:
    for turn, row in enumerate(loop):
        if SPARE in (previous, row) or not ads[previous].competes_with(ads[row]):
            return loop[turn:] + loop[:turn]
    return (SPARE, *loop[1:])  # one advertiser hands the whole screen to a competitor
