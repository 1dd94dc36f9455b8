"""The one decision of what a screen plays. Every kind of player gets its answer from here."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from billboards.inventory.models import Face
from billboards.occupancy.windows import days_between
from billboards.scheduling.models import Override
from billboards.scheduling.overrides import Takeover
from billboards.scheduling.programmes import Message, Programme, Revision, programmes, read_revisions
from billboards.scheduling.queries import fetch
from billboards.scheduling.rules import Media
from billboards.scheduling.spots import Showing, hand_out

# Caps count a whole hour's overrides, and separation looks at the spot before it.
OVERRIDES_SINCE = timedelta(minutes=70)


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


def decide(face: Face, start: datetime, end: datetime) -> list[Spot]:
    """The spots that overlap a span, in order. A closed screen has none."""
    [revision] = read_revisions([face])
    takeovers = read_takeovers(face.pk, start, end)
    return [spot for run in decide_runs(revision, takeovers, start, end) for spot in run.timed()]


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
    """`decide`, for callers that have read the two things that it depends on."""
    days = days_between(revision.local_day(start), revision.local_day(end - timedelta(microseconds=1)))
    return [
        Run(programme, wanted, *hand_out(programme, takeovers, wanted))
        for programme in programmes([(revision, day) for day in days])
        if (wanted := programme.grid.touching(start.timestamp(), end.timestamp()))
    ]
