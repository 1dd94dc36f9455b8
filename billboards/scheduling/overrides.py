"""Giving a screen's flexible and unsold spots to one flight for a slice of time, within the hard rules."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from billboards.scheduling.clock import HOUR
from billboards.scheduling.loops import SPARE
from billboards.scheduling.programmes import Programme


class Takeover(NamedTuple):
    """An `Override`, in Unix seconds."""

    start: float
    end: float
    flight_id: int


def overridden(programme: Programme, takeovers: Sequence[Takeover], wanted: range) -> np.ndarray:
    """The day's spots with overrides applied to the hours that hold the wanted ones.

    `takeovers` are in order, and reach back to just before the first of those hours.
    """
    if not takeovers:
        return programme.spots
    grid, spots = programme.grid, programme.spots.copy()
    row_of = {ad.flight_id: row for row, ad in enumerate(programme.ads)}
    for hour in range(wanted[0] * grid.spot_seconds // HOUR, wanted[-1] * grid.spot_seconds // HOUR + 1):
        begins = grid.start + hour * HOUR
        for takeover in takeovers:
            if takeover.flight_id in row_of and takeover.start < begins + HOUR and takeover.end > begins:
                span = grid.starting(max(takeover.start, begins), min(takeover.end, begins + HOUR))
                edge = grid.time_of(span.start - 1)
                before = [
                    row_of.get(each.flight_id, SPARE) for each in takeovers if each.start <= edge < each.end
                ]
                _take(programme, spots, row_of[takeover.flight_id], span, before)
    return spots


def movable_plays(programme: Programme, hour: int, part_seconds: int) -> tuple[np.ndarray, np.ndarray]:
    """For overrides that each last one part of the hour, two tables of (ads, parts).

    The first has the ordinary plays that another ad's override can take away. The second has the plays that
    an ad's own gives it at least, whatever the other parts are given to, but before caps.
    """
    grid, ads = programme.grid, range(len(programme.ads))
    span = _hour_span(programme, hour)
    part = np.arange(span.start, span.stop) * grid.spot_seconds % HOUR // part_seconds
    flexible = [row for row in ads if programme.ads[row].is_flexible]
    vacated, taken = _reach(programme, programme.spots, ads, span, part, before=flexible)
    at_risk = (programme.spots[span.start : span.stop] == np.array(ads)[:, None]) & vacated.any(axis=0)
    in_part = (part[:, None] == np.arange(HOUR // part_seconds)).astype(np.float32)
    return (at_risk @ in_part).astype(int), (taken @ in_part).astype(int)


def _hour_span(programme: Programme, hour: int) -> range:
    begins = programme.grid.start + hour * HOUR
    return programme.grid.starting(begins, begins + HOUR)


def _take(programme: Programme, spots: np.ndarray, row: int, span: range, before: list[int]) -> None:
    """Give one ad what it may have of a span within one hour. If that is nothing, all stays as it was."""
    if not span:
        return
    [vacated], [taken] = _reach(programme, spots, [row], span, np.zeros(len(span), int), before)
    hour = _hour_span(programme, span.start * programme.grid.spot_seconds // HOUR)
    in_span, in_hour = spots[span.start : span.stop], spots[hour.start : hour.stop]
    rooms = [
        cap.plays_an_hour - np.isin(in_hour, cap.ads).sum() + np.isin(in_span[vacated], cap.ads).sum()
        for cap in programme.caps
        if row in cap.ads
    ]
    places = np.flatnonzero(taken)[: max(min(rooms, default=len(span)), 0)]
    if len(places):
        in_span[vacated], in_span[places] = SPARE, row


def _reach(
    programme: Programme,
    spots: np.ndarray,
    rows: Sequence[int],
    span: range,
    part: np.ndarray,
    before: list[int],
) -> tuple[np.ndarray, np.ndarray]:
    """The spots that an ad's override empties, and those of them that it may fill, each as (rows, span).

    The span lies within one hour, and each run of equal numbers in `part` is an override of its own.
    `before` are the ads whose overrides may hold the spot before one.
    """
    grid, ads = programme.grid, programme.ads
    pinned = [ad for ad, hour in programme.pins if hour == span.start * grid.spot_seconds // HOUR]
    # Columns are what a spot may hold: an ad, and then CLOSED and SPARE, which count from the end.
    yields, is_rival = np.zeros((2, len(rows), len(ads) + 2), bool)
    for at, row in enumerate(rows):
        if ads[row].is_flexible and ads[row].creatives and (row in pinned or not pinned):
            others = (ad.is_flexible and (each == row or each not in pinned) for each, ad in enumerate(ads))
            yields[at] = [*others, False, True]
            is_rival[at, : len(ads)] = [ads[row].competes_with(ad) for ad in ads]

    places = np.arange(span.start, span.stop)
    periods = programme.first_loop.searchsorted(places // grid.slots, "right") - 1
    # A day's first and last spots meet another day's, and those after the last whole loop are not sold.
    inside = (places > 0) & (places < min(grid.spots - 1, grid.spots // grid.slots * grid.slots))
    vacated = (
        yields.take(spots[places], axis=1) & programme.allowed[list(rows)].take(periods, axis=1) & inside
    )
    if not is_rival.any():
        return vacated, vacated

    # A rival next to a spot is no obstacle if the same override empties that one too.
    behind, ahead = (is_rival.take(spots.take(places + step, mode="clip"), axis=1) for step in (-1, 1))
    goes_on = part[1:] == part[:-1]
    behind[:, 1:] &= ~(vacated[:, :-1] & goes_on)
    ahead[:, :-1] &= ~(vacated[:, 1:] & goes_on)
    firsts = np.flatnonzero(np.append(True, ~goes_on))
    behind[:, firsts] |= is_rival[:, programme.spots[places[firsts] - 1]]
    behind[:, firsts] |= is_rival[:, before].any(axis=1, keepdims=True)
    return vacated, vacated & ~behind & ~ahead
