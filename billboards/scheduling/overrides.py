"""Giving a screen's flexible and unsold spots to one flight for a slice of time, within the hard rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np

from billboards.inventory.models import Face
from billboards.scheduling.clock import HOUR
from billboards.scheduling.loops import SPARE, clash
from billboards.scheduling.programmes import Programme, programmes, read_revisions


class Takeover(NamedTuple):
    """An `Override`, in Unix seconds."""

    start: float
    end: float
    flight_id: int


@dataclass(frozen=True, slots=True)
class Choice:
    flight_id: int
    creative_ids: tuple[int, ...]
    quota: int
    """The plays that it is sold on the slice's local day."""
    plays: int
    """The spots that an override would give it in the slice."""


def override_choices(faces: Sequence[Face], start: datetime, end: datetime) -> dict[int, list[Choice]]:
    """By face id, the flights that may be chosen for a slice that lies within one local day.

    They are flexible and have approved artwork, and no ban, cap, pin or urgent message keeps them out.
    """
    revisions = read_revisions(faces)
    days = programmes([(revision, revision.local_day(start)) for revision in revisions])
    return {
        revision.face_id: _choices(programme, start.timestamp(), end.timestamp())
        for revision, programme in zip(revisions, days, strict=True)
    }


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


def _choices(programme: Programme, start: float, end: float) -> list[Choice]:
    span, choices = programme.grid.starting(start, end), []
    is_free = np.ones(len(span), bool)
    for message in programme.messages:
        is_free &= ~np.isin(span, programme.grid.touching(message.start, message.end))
    for row, ad in enumerate(programme.ads):
        spots = programme.spots.copy()
        if _take(programme, spots, row, span, []) and (plays := np.sum(is_free & (spots[span] == row))):
            creative_ids = tuple(each.id for each in ad.creatives)
            choices.append(Choice(ad.flight_id, creative_ids, programme.quotas[row], int(plays)))
    return choices


def _take(programme: Programme, spots: np.ndarray, row: int, span: range, before: list[int]) -> bool:
    """Give one ad what it may have of a span within one hour. False if it may have nothing.

    `before` are the ads whose overrides may hold the spot before the span.
    """
    grid, ads = programme.grid, programme.ads
    hour = span.start * grid.spot_seconds // HOUR
    pinned = [ad for ad, pin_hour in programme.pins if pin_hour == hour]
    if not (span and ads[row].is_flexible and ads[row].creatives) or (pinned and row not in pinned):
        return False
    places = np.arange(span.start, span.stop)
    periods = np.searchsorted(programme.first_loop, places // grid.slots, "right") - 1
    movable = np.array([ad.is_flexible and (at == row or at not in pinned) for at, ad in enumerate(ads)])
    held = spots[places]
    is_open = (held == SPARE) | ((held >= 0) & movable[np.maximum(held, 0)])
    # A day's first and last spots meet another day's, and those after the last whole loop are not sold.
    inside = (places > 0) & (places < min(grid.spots - 1, grid.spots // grid.slots * grid.slots))
    places = places[is_open & inside & programme.allowed[row, periods]]
    ordinary, spots[places] = spots[places], SPARE

    whole_hour = grid.starting(grid.start + hour * HOUR, grid.start + (hour + 1) * HOUR)
    in_hour = spots[whole_hour.start : whole_hour.stop]
    room = min(
        (cap.plays_an_hour - np.isin(in_hour, cap.ads).sum() for cap in programme.caps if row in cap.ads),
        default=len(places),
    )
    # By row, with SPARE and CLOSED at the end. The spot before the span may hold any of several.
    is_rival = np.array([*(clash(ads, row, other) for other in range(len(ads))), False, False])
    is_apart = ~is_rival[spots[places - 1]] & ~is_rival[spots[places + 1]]
    is_apart &= (places > span.start) | ~is_rival[[*before, programme.spots[span.start - 1]]].any()
    taken = places[is_apart][: max(room, 0)]
    if not len(taken):
        spots[places] = ordinary
        return False
    spots[taken] = row
    return True
