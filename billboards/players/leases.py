"""Handing out spots one at a time, to players that ask for each. A lease is signed, not stored."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from billboards.delivery.plays import PlayReport, UnreadableReport, record_plays
from billboards.inventory.models import Face
from billboards.players.contact import Caller, note_contact, note_lease
from billboards.players.content import BLANK, key_of, read_key
from billboards.players.models import ReleasedLease
from billboards.scheduling.decisions import Showing, decide_runs, read_takeovers
from billboards.scheduling.programmes import programmes
from waypost.errors import Refusal

LEASE_LIFE = timedelta(minutes=15)
FURTHEST_AHEAD = timedelta(minutes=14)  # a player may fetch this much before it plays it


class Lease(NamedTuple):
    key: str
    start: int
    seconds: int
    issued: int

    def signature(self, caller: Caller) -> str:
        return salted_hmac("waypost.lease", repr((caller.player_id, *self)), algorithm="sha256").hexdigest()[
            :32
        ]

    def signed(self, caller: Caller) -> str:
        return ".".join(map(str, (*self, self.signature(caller))))


def lease_next(caller: Caller) -> tuple[Showing, Lease] | None:
    """The first spot that the player has not had and that has not begun. None means: show your own filler."""
    now, length = timezone.now(), timedelta(seconds=caller.spot_seconds)
    start = max(now, datetime.fromtimestamp(caller.leased_until, UTC))
    takeovers = read_takeovers(caller.revision.face_id, now, start + length)
    runs = decide_runs(caller.revision, takeovers, start, start + length)
    programme, issued = runs[0].programme, int(now.timestamp())
    if issued < programme.grid.start:  # the player has fetched past midnight
        [programme] = programmes([(caller.revision, caller.revision.local_day(now))])

    if urgent := [each for each in programme.messages if each.start <= now.timestamp() < each.end]:
        showing = Showing(message=urgent[-1])
        note_contact(caller, key_of(showing))
        return showing, Lease(key_of(showing), issued, caller.spot_seconds, issued)
    spot = next((spot for run in runs for spot in run.timed() if spot.start >= start), None)
    if (
        spot is None
        or start - now > FURTHEST_AHEAD
        or (spot.creative and not programme.permits(spot.creative, spot.flight_id, issued))
    ):
        note_contact(caller)
        return None

    # A slow player misses a spot now and then, which may be the one that kept two competitors apart.
    last = read_key(caller.playing)
    if last and last.flight_id in programme.rivals_of(spot.flight_id):
        note_lease(caller, BLANK, spot.start)
        return None
    showing = Showing(spot.creative, spot.flight_id)
    if not (note_lease(caller, key_of(showing), spot.end) and spot.creative):
        return None
    return showing, Lease(key_of(showing), int(spot.start.timestamp()), caller.spot_seconds, issued)


def confirm(caller: Caller, signed: str) -> None:
    """Count the play, once however often it is confirmed."""
    lease = _verified(caller, signed)
    content = read_key(lease.key)
    if content is None or content.creative_id is None:
        return
    if ReleasedLease.objects.filter(signature=lease.signature(caller)).exists():
        raise Refusal("The player reported an error for this ad, so it does not count.")
    face, start = Face.objects.get(pk=caller.revision.face_id), datetime.fromtimestamp(lease.start, UTC)
    if timezone.now().timestamp() > lease.issued + LEASE_LIFE.total_seconds():
        reason = "The impression came after its 15-minute lease had run out."
        record_plays(
            face, [UnreadableReport(f"{lease.key} at {start:%Y-%m-%d %H:%M:%S} UTC", reason)], "vast"
        )
        raise Refusal(reason)
    record_plays(face, [PlayReport(content.creative_id, start, lease.seconds, content.flight_id)], "vast")


def release(caller: Caller, signed: str) -> None:
    signature = _verified(caller, signed).signature(caller)
    ReleasedLease.objects.bulk_create([ReleasedLease(signature=signature)], ignore_conflicts=True)


def _verified(caller: Caller, signed: str) -> Lease:
    try:
        key, start, seconds, issued, signature = signed.split(".")
        lease = Lease(key, int(start), int(seconds), int(issued))
    except ValueError:
        raise Refusal("This is not a lease.") from None
    if not constant_time_compare(signature, lease.signature(caller)):
        raise Refusal("This lease was not given to this player.")
    return lease
