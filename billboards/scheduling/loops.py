"""Turns counts of plays into a day of spots: evenly spaced, and with competitors kept apart."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from billboards.scheduling.days import Day
from billboards.scheduling.rules import Ad

SPARE = -1
"""A spot for house content."""
GOLDEN_RATIO = (5**0.5 - 1) / 2

Loop = tuple[int, ...]


def lay_out(day: Day, plays: np.ndarray) -> np.ndarray:
    """The ad in each spot of the day, as its row in `plays`."""
    spots = np.full(day.grid.spots, SPARE, np.int16)
    if not day.ads:
        return spots
    rivals_together = sorted(range(len(day.ads)), key=lambda row: day.ads[row].field)
    by_loop = np.empty((day.loops.sum(), len(day.ads)), np.uint8)
    for first, loops, counts in zip(day.first_loop, day.loops, plays[rivals_together].T, strict=True):
        by_loop[first : first + loops, rivals_together] = _spread(counts, int(loops))

    @cache
    def loop_after(previous: int, counts: bytes) -> Loop:
        return _follow(day.ads, previous, _arrange(day.ads, counts, day.grid.slots))

    order, packed, width = [SPARE], by_loop.tobytes(), len(day.ads)
    for offset in range(0, len(packed), width):
        order += loop_after(order[-1], packed[offset : offset + width])
    spots[: len(order) - 1] = order[1:]
    return spots


def clash(ads: Sequence[Ad], one: int, other: int) -> bool:
    return one >= 0 and other >= 0 and ads[one].competes_with(ads[other])


def even_ranks(count: int) -> np.ndarray:
    """A permutation in which the places of any run of consecutive ranks are evenly spaced."""
    return np.argsort(np.argsort(np.arange(count) * GOLDEN_RATIO % 1))


def _spread(counts: np.ndarray, loops: int) -> np.ndarray:
    """Plays as (loops, ads).

    The ads' plays are dealt round the loops in one sweep, so any run of neighbouring ads, like a category or
    all of them, gets the same number in every loop, to within one. A period's limits then hold in each loop.
    """
    dealt = (np.concatenate([[0], counts.cumsum()]) + loops - 1 - even_ranks(loops)[:, None]) // loops
    return np.diff(dealt)


def _arrange(ads: Sequence[Ad], counts: Sequence[int], slots: int) -> Loop:
    """Order one loop so that it can follow itself. Each category is a list of blocks of one owner's plays."""
    groups: dict[str | int, list[list[int]]] = defaultdict(list)
    for row, count in enumerate(counts):
        groups[ads[row].field or row] += [[row] for _ in range(count)]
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
        if not clash(ads, previous, row):
            return loop[turn:] + loop[:turn]
    return (SPARE, *loop[1:])  # one advertiser hands the whole screen to a competitor
