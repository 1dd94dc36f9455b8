"""Giving a screen's flexible and unsold spots to one flight for a slice of time, within the hard rules."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from billboards.playout.loops import SPARE
from billboards.playout.rundowns import Rundown
from billboards.rules.clock import HOUR


class SwitchSpan(NamedTuple):
    """A `Switch`, in Unix seconds."""

    start: float
    end: float
    flight_id: int


def switched(rundown: Rundown, switches: Sequence[SwitchSpan], wanted: range) -> np.ndarray:
    """The day's spots with switches applied to the hours that hold the wanted ones.

    `switches` are in order, and reach back to just before the first of those hours.
    """
    if not switches:
        return rundown.spots
    grid, spots = rundown.grid, rundown.spots.copy()
    row_of = {ad.flight_id: row for row, ad in enumerate(rundown.ads)}
    for hour in range(wanted[0] * grid.spot_seconds // HOUR, wanted[-1] * grid.spot_seconds // HOUR + 1):
        begins = grid.start + hour * HOUR
        for switch in switches:
            if switch.flight_id in row_of and switch.start < begins + HOUR and switch.end > begins:
                span = grid.starting(max(switch.start, begins), min(switch.end, begins + HOUR))
                edge = grid.time_of(span.start - 1)
                before = [
                    row_of.get(each.flight_id, SPARE) for each in switches if each.start <= edge < each.end
                ]
                _take(rundown, spots, row_of[switch.flight_id], span, before)
    return spots


def movable_plays(rundown: Rundown, hour: int, part_seconds: int) -> tuple[np.ndarray, np.ndarray]:
    """For switches that each last one part of the hour, two tables of (ads, parts).

    The first has the ordinary plays that another ad's switch can take away. The second has the plays that
    an ad's own gives it at least, whatever the other parts are given to, but before caps.
    """
    grid, ads = rundown.grid, range(len(rundown.ads))
    span = hour_span(rundown, hour)
    part = np.arange(span.start, span.stop) * grid.spot_seconds % HOUR // part_seconds
    flexible = [row for row in ads if rundown.ads[row].is_flexible]
    vacated, taken = _reach(rundown, rundown.spots, ads, span, part, before=flexible)
    at_risk = (rundown.spots[span.start : span.stop] == np.array(ads)[:, None]) & vacated.any(axis=0)
    in_part = (part[:, None] == np.arange(HOUR // part_seconds)).astype(np.float32)
    return (at_risk @ in_part).astype(int), (taken @ in_part).astype(int)


def hour_span(rundown: Rundown, hour: int) -> range:
    begins = rundown.grid.start + hour * HOUR
    return rundown.grid.starting(begins, begins + HOUR)


def _take(rundown: Rundown, spots: np.ndarray, row: int, span: range, before: list[int]) -> None:
    """Give one ad what it may have of a span within one hour. If that is nothing, all stays as it was."""
    if not span:
        return
    [vacated], [taken] = _reach(rundown, spots, [row], span, np.zeros(len(span), int), before)
    hour = hour_span(rundown, span.start * rundown.grid.spot_seconds // HOUR)
    in_span, in_hour = spots[span.start : span.stop], spots[hour.start : hour.stop]
    rooms = [
        cap.plays_an_hour - np.isin(in_hour, cap.ads).sum() + np.isin(in_span[vacated], cap.ads).sum()
        for cap in rundown.caps
        if row in cap.ads
    ]
    places = np.flatnonzero(taken)[: max(min(rooms, default=len(span)), 0)]
    if len(places):
        in_span[vacated], in_span[places] = SPARE, row


def _reach(
    rundown: Rundown,
    spots: np.ndarray,
    rows: Sequence[int],
    span: range,
    part: np.ndarray,
    before: list[int],
) -> tuple[np.ndarray, np.ndarray]:
    """The spots that an ad's switch empties, and those of them that it may fill, each as (rows, span).

    The span lies within one hour, and each run of equal numbers in `part` is a switch of its own.
    `before` are the ads whose switches may hold the spot before one.
    """
    grid, ads = rundown.grid, rundown.ads
    pinned = [ad for ad, hour in rundown.pins if hour == span.start * grid.spot_seconds // HOUR]
    # Columns are what a spot may hold: an ad, and then CLOSED and SPARE, which count from the end.
    yields, is_rival = np.zeros((2, len(rows), len(ads) + 2), bool)
    for at, row in enumerate(rows):
        if ads[row].is_flexible and ads[row].creatives and (row in pinned or not pinned):
            others = (ad.is_flexible and (each == row or each not in pinned) for each, ad in enumerate(ads))
            yields[at] = [*others, False, True]
            is_rival[at, : len(ads)] = [ads[row].competes_with(ad) for ad in ads]

    places = np.arange(span.start, span.stop)
    periods = rundown.first_loop.searchsorted(places // grid.slots, "right") - 1
    # A day's first and last spots meet another day's, and those after the last whole loop are not sold.
    inside = (places > 0) & (places < min(grid.spots - 1, grid.spots // grid.slots * grid.slots))
    vacated = yields.take(spots[places], axis=1) & rundown.allowed[list(rows)].take(periods, axis=1) & inside
    for (
        spot,
        won,
    ) in rundown.won.items():  # a switch takes neither one that was won, nor a place beside a rival's
        if span.start - 1 <= spot <= span.stop:
            reach = np.array([ads[row].competes_with(won) for row in rows], int)
            vacated &= np.abs(places - spot) > reach[:, None]
    if not is_rival.any():
        return vacated, vacated

    # A rival next to a spot is no obstacle if the same switch empties that one too.
    behind, ahead = (is_rival.take(spots.take(places + step, mode="clip"), axis=1) for step in (-1, 1))
    goes_on = part[1:] == part[:-1]
    behind[:, 1:] &= ~(vacated[:, :-1] & goes_on)
    ahead[:, :-1] &= ~(vacated[:, 1:] & goes_on)
    firsts = np.flatnonzero(np.append(True, ~goes_on))
    behind[:, firsts] |= is_rival[:, rundown.spots[places[firsts] - 1]]
    behind[:, firsts] |= is_rival[:, before].any(axis=1, keepdims=True)
    return vacated, vacated & ~behind & ~ahead
