"""What each screen's schedule leaves open to switching in one slice."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import compress

import numpy as np

from billboards.inventory.models import Face
from billboards.scheduling.clock import HOUR
from billboards.scheduling.loops import SPARE
from billboards.scheduling.overrides import override_choices
from billboards.scheduling.programmes import CLOSED, Programme, programmes, read_revisions
from waypost.learning.switching.repayment import SLICES_AN_HOUR, Stakes
from waypost.learning.switching.traffic import SLICE_SECONDS

SLICE = timedelta(seconds=SLICE_SECONDS)
UNCAPPED = 10**6


@dataclass(frozen=True)
class Offers:
    """Tables are (screens, flights), and ids are 0 past a screen's last flexible flight."""

    flights: np.ndarray
    creatives: np.ndarray
    """A flight's first approved creative speaks for it."""
    stakes: Stakes


def programmes_at(faces: Sequence[Face], moment: datetime) -> list[Programme]:
    return programmes([(revision, revision.local_day(moment)) for revision in read_revisions(faces)])


def read_offers(faces: Sequence[Face], start: datetime) -> Offers:
    """`faces` are in id order."""
    days = programmes_at(faces, start)
    # Where competitors share a screen, only the scheduler knows how many spots keep them apart.
    has_rivals = list(map(_has_rivals, days))
    separated = {
        choice.flight_id: choice.plays
        for choices in override_choices(list(compress(faces, has_rivals)), start, start + SLICE).values()
        for choice in choices
    }
    time = int(start.timestamp())
    screens = [
        _flights(day, time, separated if rivals else None)
        for day, rivals in zip(days, has_rivals, strict=True)
    ]
    table = np.zeros((len(faces), max(map(len, screens), default=0) or 1, 7), np.int64)
    for row, flights in enumerate(screens):
        if flights:
            table[row, : len(flights)] = flights
    flight_ids, creative_ids, ordinary, if_chosen, later, later_if_chosen, headroom = table.transpose(2, 0, 1)
    slices_left = np.array([(day.grid.start - time - 1) % HOUR // SLICE_SECONDS for day in days])
    return Offers(
        flight_ids, creative_ids, Stakes(ordinary, if_chosen, later, later_if_chosen, headroom, slices_left)
    )


def _has_rivals(day: Programme) -> bool:
    owners = {(ad.field, ad.owner) for ad in day.ads if ad.field}
    return len(owners) > len({field for field, _ in owners})


def _flights(day: Programme, time: int, separated: dict[int, int] | None) -> list[tuple[int, ...]]:
    """For each flexible flight: its id, its creative's, and its `Stakes`."""
    rows = [row for row, ad in enumerate(day.ads) if ad.is_flexible and ad.creatives]
    if not rows:
        return []
    hour, now = divmod((time - day.grid.start) // SLICE_SECONDS, SLICES_AN_HOUR)
    begins = day.grid.start + hour * HOUR
    spots = day.grid.starting(begins, begins + HOUR)
    plays = _plays_by_slice(day, spots, hour)
    pool = (plays[rows].sum(axis=0) + plays[SPARE]).tolist()
    first, last = np.searchsorted(
        day.first_loop, [spots[0] // day.grid.slots, spots[-1] // day.grid.slots], "right"
    )
    allowed = day.allowed[:, first - 1 : last].min(axis=1)
    # A pin or an urgent message could block the slices that a debt was to be paid in.
    is_held = any(pinned == hour for _, pinned in day.pins) or any(
        message.start < begins + HOUR and message.end > time for message in day.messages
    )
    flights: list[tuple[int, ...]] = []
    by_row = plays.tolist()
    for row in rows:
        ad, own = day.ads[row], by_row[row]
        if_chosen, later = (
            (pool[now], min(pool[now + 1 :], default=0)) if allowed[row] and not is_held else (0, 0)
        )
        if separated is not None:
            # A neighbouring slice's choice may cost it the spot at either end.
            sure = max(separated.get(ad.flight_id, 0) - 1, 0)
            if_chosen, later = min(if_chosen, sure), min(later, max(sure - 1, 0))
        rooms = [(cap.plays_an_hour - sum(own)) * (len(cap.ads) == 1) for cap in day.caps if row in cap.ads]
        stakes = own[now], if_chosen, max(own[now + 1 :], default=0), later, min(rooms, default=UNCAPPED)
        flights.append((ad.flight_id, ad.creatives[0].id, *stakes))
    return flights


def _plays_by_slice(day: Programme, spots: range, hour: int) -> np.ndarray:
    """The hour's spots that an override can move, as (ads and then CLOSED and SPARE, slices)."""
    grid, kinds = day.grid, len(day.ads) - CLOSED
    places = np.arange(
        max(spots.start, 1), min(spots.stop, grid.spots - 1, grid.spots // grid.slots * grid.slots)
    )
    slices = places * grid.spot_seconds // SLICE_SECONDS - hour * SLICES_AN_HOUR
    cells = day.spots[places] % kinds * SLICES_AN_HOUR + slices
    return np.bincount(cells, minlength=kinds * SLICES_AN_HOUR).reshape(kinds, SLICES_AN_HOUR)
