"""The one decision of what a screen plays. Every kind of player gets its answer from here."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from billboards.occupancy.windows import days_between
from billboards.scheduling.clock import HOUR
from billboards.scheduling.models import Override
from billboards.scheduling.overrides import Takeover
from billboards.scheduling.programmes import Message, Programme, Revision, programmes
from billboards.scheduling.queries import fetch
from billboards.scheduling.rules import Ad, Media
from billboards.scheduling.spots import Showing, hand_out

# Caps count a whole hour's overrides, and separation looks at the spot before it.
OVERRIDES_SINCE = timedelta(minutes=70)
UNSOLD = 0
"""Stands for a flight's id in time that house content fills."""


@dataclass(frozen=True, slots=True)
class Spot:
    start: datetime
    end: datetime
    creative: Media | None
    flight_id: int | None
    message: Message | None


@dataclass(frozen=True, slots=True)
class Run:
    """Consecutive spots of one local day, compactly."""

    programme: Programme
    spots: range
    showings: list[Showing | None]
    """None stands for a closed screen."""
    order: list[int]
    """Each spot's place in `showings`."""

    def timed(self) -> list[Spot]:
        times = [
            datetime.fromtimestamp(self.programme.grid.time_of(at), UTC)
            for at in (*self.spots, self.spots.stop)
        ]
        return [
            Spot(times[at], times[at + 1], *showing)
            for at, place in enumerate(self.order)
            if (showing := self.showings[place])
        ]


class Opening(NamedTuple):
    """What may fill the next spot of a player that keeps its own time."""

    programme: Programme
    loop: list[int]
    """The flight in each spot of the scheduled loop, or UNSOLD, turned to begin with the spot that is due."""
    ads: dict[int, Ad]
    """By flight id, those that may play at any time at which the player might show this spot."""
    house: list[Media]


def read_takeovers(face_id: int, start: datetime, end: datetime) -> list[Takeover]:
    rows = fetch(
        f'SELECT start, "end", flight_id FROM {Override._meta.db_table} '
        'WHERE face_id = %s AND "end" > %s AND start < %s ORDER BY "end"',
        face_id,
        start - OVERRIDES_SINCE,
        end + OVERRIDES_SINCE,
    )
    return [Takeover(begins.timestamp(), ends.timestamp(), flight_id) for begins, ends, flight_id in rows]


def decide_runs(
    revision: Revision, takeovers: Sequence[Takeover], start: datetime, end: datetime
) -> list[Run]:
    """The spots that overlap a span, in order."""
    days = days_between(revision.local_day(start), revision.local_day(end - timedelta(microseconds=1)))
    return [
        Run(programme, wanted, *hand_out(programme, takeovers, wanted))
        for programme in programmes([(revision, day) for day in days])
        if (wanted := programme.grid.touching(start.timestamp(), end.timestamp()))
    ]


def decide_opening(
    revision: Revision, today: Programme, earliest: float, start: float, latest_end: float
) -> Opening | None:
    """For a spot that is due at `start`, in Unix seconds. None if the screen is closed or taken over then."""
    days = [today]
    if latest_end >= today.grid.end:
        days += programmes([(revision, revision.local_day(datetime.fromtimestamp(today.grid.end, UTC)))])
    programme = days[-1] if start >= today.grid.end else today
    grid, due = programme.grid, datetime.fromtimestamp(start, UTC)
    spot = grid.touching(start, start + 1).start
    first = spot - spot % grid.slots
    loop = range(first, min(first + grid.slots, grid.spots))
    showings, order = hand_out(programme, read_takeovers(revision.face_id, due, due), loop)
    turned = [showings[place] for place in order[spot - first :] + order[: spot - first]]
    if turned[0] is None or turned[0].message:
        return None

    ads = {ad.flight_id: ad for ad in programme.ads if ad.creatives}
    house = list(programme.house[spot * grid.spot_seconds // HOUR])
    for day in days:
        spots, slots, seconds = day.grid.touching(earliest, latest_end), day.grid.slots, day.grid.spot_seconds
        if not spots:
            continue
        since, until = (bisect_right(day.first_loop, each // slots) for each in (spots[0], spots[-1]))
        throughout = map(all, day.allowed[:, since - 1 : until].tolist())
        allowed = {ad.flight_id for ad, is_allowed in zip(day.ads, throughout, strict=True) if is_allowed}
        ads = {pk: ad for pk, ad in ads.items() if pk in allowed}
        for hour in {spots[0] * seconds // HOUR, spots[-1] * seconds // HOUR}:
            house = [media for media in house if media in day.house[hour]]
    return Opening(programme, [(each and each.flight_id) or UNSOLD for each in turned], ads, house)
