"""The one decision of what a screen plays. Every kind of player gets its answer from here."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import QuerySet

from billboards.inventory.models import Face
from billboards.occupancy.windows import days_between
from billboards.playout.models import Switch
from billboards.playout.rundowns import Message, Revision, Rundown, read_revisions, rundowns
from billboards.playout.spots import Showing, hand_out
from billboards.playout.switches import SwitchSpan
from billboards.playout.won import LATEST_SECONDS, Won
from billboards.rules.clock import HOUR
from billboards.rules.reading import Ad, Media
from waypost.core.prepared import prepared

# Caps count a whole hour's switches, and separation looks at the spot before it.
SWITCHES_SINCE = timedelta(minutes=70)
UNSOLD = 0
"""Stands for a flight's id in time that house content fills."""
INSTANT = timedelta(microseconds=1)


@dataclass(frozen=True, slots=True)
class Spot:
    start: datetime
    end: datetime
    creative: Media | None
    flight_id: int | None
    message: Message | None
    won: Won | None = None


@dataclass(frozen=True, slots=True)
class Run:
    """Consecutive spots of one local day, compactly."""

    rundown: Rundown
    spots: range
    showings: list[Showing | None]
    """None stands for a closed screen."""
    order: list[int]
    """Each spot's place in `showings`."""

    def timed(self) -> list[Spot]:
        times = [
            datetime.fromtimestamp(self.rundown.grid.time_of(at), UTC)
            for at in (*self.spots, self.spots.stop)
        ]
        return [
            Spot(times[at], times[at + 1], *showing)
            for at, place in enumerate(self.order)
            if (showing := self.showings[place])
        ]


class Opening(NamedTuple):
    """What may fill the next spot of a player that keeps its own time."""

    rundown: Rundown
    loop: list[int]
    """The flight in each spot of the scheduled loop, or UNSOLD, turned to begin with the spot that is due."""
    ads: dict[int, Ad]
    """By flight id, those that may play at any time at which the player might show this spot."""
    house: list[Media]
    won: Sequence[Won] = ()
    """Those that are due, in order. They go before house content."""


def read_switches(face_id: int, start: datetime, end: datetime) -> list[SwitchSpan]:
    rows = _switches(face_id, start - SWITCHES_SINCE, end + SWITCHES_SINCE)
    return [SwitchSpan(begins.timestamp(), ends.timestamp(), flight_id) for begins, ends, flight_id in rows]


@prepared
def _switches(face_id: int, start: datetime, end: datetime) -> QuerySet[Switch, Any]:
    stored = Switch.objects.filter(face=face_id, end__gt=start, start__lt=end)
    return stored.order_by("end").values_list("start", "end", "flight")


def decide_runs(
    revision: Revision, switches: Sequence[SwitchSpan], start: datetime, end: datetime
) -> list[Run]:
    """The spots that overlap a span, in order."""
    days = days_between(revision.local_day(start), revision.local_day(end - timedelta(microseconds=1)))
    return [
        Run(rundown, wanted, *hand_out(rundown, switches, wanted))
        for rundown in rundowns([(revision, day) for day in days])
        if (wanted := rundown.grid.touching(start.timestamp(), end.timestamp()))
    ]


def decide_opening(
    revision: Revision, today: Rundown, earliest: float, start: float, latest_end: float
) -> Opening | None:
    """For a spot that is due at `start`, in Unix seconds. None if the screen is closed or taken over then."""
    days = [today]
    if latest_end >= today.grid.end:
        days += rundowns([(revision, revision.local_day(datetime.fromtimestamp(today.grid.end, UTC)))])
    rundown = days[-1] if start >= today.grid.end else today
    grid, due = rundown.grid, datetime.fromtimestamp(start, UTC)
    spot = grid.touching(start, start + 1).start
    first = spot - spot % grid.slots
    loop = range(first, min(first + grid.slots, grid.spots))
    showings, order = hand_out(rundown, read_switches(revision.face_id, due, due), loop)
    turned = [showings[place] for place in order[spot - first :] + order[: spot - first]]
    if turned[0] is None or turned[0].message:
        return None

    ads = {ad.flight_id: ad for ad in rundown.ads if ad.creatives}
    house = list(rundown.house[spot * grid.spot_seconds // HOUR])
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
    flights = [(each and each.flight_id) or UNSOLD for each in turned]
    return Opening(rundown, flights, ads, house, _due(rundown, earliest, start, latest_end))


def _due(rundown: Rundown, earliest: float, start: float, latest_end: float) -> list[Won]:
    """A won spot stays in its own hour, for which its audience, bans and caps were worked out."""
    grid = rundown.grid
    return [
        won
        for won in rundown.won.values()
        if -grid.spot_seconds / 2 <= start - won.start <= LATEST_SECONDS
        and len({(moment - grid.start) // HOUR for moment in (earliest, won.start, latest_end)}) == 1
        and not any(each.start < won.end and each.end > won.start for each in rundown.messages)
    ]


def spots_on_air(faces: Sequence[Face], start: datetime, end: datetime) -> dict[int, list[Spot]]:
    """For pages: by face id, the spots that overlap a span, as players get them. Closed screens have none."""
    revisions = read_revisions(faces)
    rundowns([(each, each.local_day(start)) for each in revisions])  # far faster than one by one
    stored = Switch.objects.filter(
        face__in=faces, end__gt=start - SWITCHES_SINCE, start__lt=end + SWITCHES_SINCE
    ).order_by("end")
    switches = defaultdict(list)
    for face_id, begins, ends, flight_id in stored.values_list("face", "start", "end", "flight"):
        switches[face_id].append(SwitchSpan(begins.timestamp(), ends.timestamp(), flight_id))
    return {
        each.face_id: [
            spot for run in decide_runs(each, switches[each.face_id], start, end) for spot in run.timed()
        ]
        for each in revisions
    }


def spots_at(faces: Sequence[Face], moment: datetime) -> dict[int, Spot]:
    """By face id, for those that show anything then."""
    return {pk: spots[0] for pk, spots in spots_on_air(faces, moment, moment + INSTANT).items() if spots}
