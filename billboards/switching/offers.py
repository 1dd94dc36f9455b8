"""What each screen's schedule leaves open to switching.

Laying out a screen's day takes longer than deciding for it. So its offers are worked out for an hour at once,
and kept in the shared cache, where any worker finds them, until the screen's `Revision` changes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

import numpy as np
from django.core.cache import cache

from billboards.inventory.models import Face
from billboards.playout.rundowns import Rundown, read_revisions, rundowns
from billboards.playout.switches import hour_span, movable_plays
from billboards.rules.clock import HOUR
from waypost.learning.switching.repayment import SLICES_AN_HOUR, SliceShares
from waypost.learning.switching.traffic import SLICE_SECONDS

SLICE = timedelta(seconds=SLICE_SECONDS)
UNCAPPED = 10**6
FORMAT_VERSION, COLUMNS = 1, 7


@dataclass(frozen=True)
class Offers:
    """Tables are (screens, flights), and ids are 0 past a screen's last flexible flight."""

    flights: np.ndarray
    creatives: np.ndarray
    """A flight's first approved creative speaks for it."""
    shares: SliceShares


def read_offers(faces: Sequence[Face], start: datetime) -> Offers:
    """For the slice that holds that moment. `faces` are in id order."""
    hours = _hours_at(faces, start)
    slices_done = np.array([(int(start.timestamp()) - begins) // SLICE_SECONDS for begins, _ in hours])
    table = np.zeros((COLUMNS, len(faces), max([1, *(hour.shape[1] for _, hour in hours)])), np.int64)
    for row, (_, hour) in enumerate(hours):
        table[:, row, : hour.shape[1]] = hour[..., slices_done[row]]
    flight_ids, creative_ids, ordinary, if_chosen, later, later_if_chosen, headroom = table
    shares = SliceShares(
        ordinary, if_chosen, later, later_if_chosen, headroom, SLICES_AN_HOUR - 1 - slices_done
    )
    return Offers(flight_ids, creative_ids, shares)


def _hours_at(faces: Sequence[Face], moment: datetime) -> list[tuple[int, np.ndarray]]:
    """For each screen, when its hour begins and the table for it."""
    time, revisions = int(moment.timestamp()), read_revisions(faces)
    key = f"offers:{time // HOUR % 2}"  # this hour's and the next one's
    stored = cache.get(key, {}, FORMAT_VERSION)
    hours = {revision: hour for revision, hour in stored.items() if hour[0] <= time < hour[0] + HOUR}
    if missing := [revision for revision in revisions if revision not in hours]:
        days = rundowns([(revision, revision.local_day(moment)) for revision in missing])
        for revision, day in zip(missing, days, strict=True):
            hour = (time - day.grid.start) // HOUR
            hours[revision] = day.grid.start + hour * HOUR, _hour_table(day, hour)
        cache.set(key, {tuple(each): hours[each] for each in revisions}, None, FORMAT_VERSION)
    return [hours[revision] for revision in revisions]


def _hour_table(day: Rundown, hour: int) -> np.ndarray:
    """(COLUMNS, flexible flights, slices): a flight's id, its creative's, and its `SliceShares`."""
    rows = [row for row, ad in enumerate(day.ads) if ad.is_flexible and ad.creatives]
    table = np.zeros((COLUMNS, len(rows), SLICES_AN_HOUR), np.int64)
    if not rows:
        return table
    flight_ids, creative_ids, ordinary, if_chosen, later, later_if_chosen, headroom = table
    ordinary[:], if_chosen[:] = (plays[rows] for plays in movable_plays(day, hour, SLICE_SECONDS))
    if_chosen[:, : _slices_held(day, hour)] = 0
    later[:, -2::-1] = np.maximum.accumulate(ordinary[:, :0:-1], axis=1)
    later_if_chosen[:, -2::-1] = np.minimum.accumulate(if_chosen[:, :0:-1], axis=1)
    span = hour_span(day, hour)
    spots = day.spots[span.start : span.stop]
    for at, row in enumerate(rows):
        flight_ids[at], creative_ids[at] = day.ads[row].flight_id, day.ads[row].creatives[0].id
        caps = (cap for cap in day.caps if row in cap.ads)
        # Flights under one cap share its room, so that none counts on what another takes.
        rooms = ((cap.plays_an_hour - np.isin(spots, cap.ads).sum()) // len(cap.ads) for cap in caps)
        headroom[at] = min(rooms, default=UNCAPPED)
    return table


def _slices_held(day: Rundown, hour: int) -> int:
    """From the hour's start. A pin or an urgent message could block the slices that were to pay a debt."""
    if any(pinned == hour for _, pinned in day.pins):
        return SLICES_AN_HOUR
    begins = day.grid.start + hour * HOUR
    until = max([begins, *(message.end for message in day.messages if message.start < begins + HOUR)])
    return ceil((until - begins) / SLICE_SECONDS)
