"""Handing out spots one at a time, to players that ask for each. A lease is signed, not stored."""

import threading
from datetime import timedelta
from typing import Any, NamedTuple

from django.conf import settings
from django.core.cache import caches
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from billboards.creatives.fit import LENGTH_TOLERANCE_SECONDS
from billboards.players.callers import Caller, identify
from billboards.players.contact import note_contact, note_ledger
from billboards.players.content import key_of
from billboards.players.ledger import Fate, Handed, Ledger
from billboards.players.models import LeaseReport
from billboards.playout.decisions import UNSOLD, Showing, decide_opening
from billboards.playout.rundowns import KEEP_SECONDS, rundowns
from waypost.core.prepared import prepared
from waypost.errors import Refusal

FURTHEST_AHEAD = timedelta(minutes=14)  # a player may fetch this much before it plays it
SLOWEST_PACE = 1.25  # a player that fetches ahead may reach a spot this much later than expected
TRIES = 10

_locks = [threading.Lock() for _ in range(64)]


class Lease(NamedTuple):
    key: str
    number: int
    """Which of its player's answers it was."""
    seconds: int
    issued_ms: int
    due: int
    """When it is expected on the screen, in Unix seconds."""

    def signature(self, caller: Caller) -> str:
        signed = salted_hmac("waypost.lease", repr((caller.player_id, *self)), algorithm="sha256")
        return signed.hexdigest()[:32]

    def signed(self, caller: Caller) -> str:
        return ".".join(map(str, (*self, self.signature(caller))))

    @classmethod
    def verified(cls, caller: Caller, signed: str) -> "Lease":
        try:
            key, number, seconds, issued_ms, due, signature = signed.split(".")
            lease = cls(key, int(number), int(seconds), int(issued_ms), int(due))
        except ValueError:
            raise Refusal("This is not a lease.") from None
        if not constant_time_compare(signature, lease.signature(caller)):
            raise Refusal("This lease was not given to this player.")
        return lease


Leased = tuple[Showing, Lease] | None


class _Overtaken(Exception):
    """Another request of the same player has changed its ledger since this one read it."""


def lease_next(caller: Caller) -> Leased:
    """Whatever is furthest behind its share, within the rules. None means: show your own filler."""
    with _locks[caller.player_id % len(_locks)]:
        for _ in range(TRIES):
            try:
                return _lease_and_store(caller)
            except _Overtaken:
                caller = identify(caller.token) or caller
    return None


def _lease_and_store(caller: Caller) -> Leased:
    # A ledger that the database could not take stays in this process, until a newer one is stored.
    kept_as = f"ledger:{caller.player_id}"
    stored, unstored = caches["local"].get(kept_as, (None, ""))
    before = unstored if stored == caller.ledger else caller.ledger
    leased = _lease(caller, ledger := Ledger.from_json(before), is_shared=True)
    key = key_of(leased[0] if leased else Showing())
    if (after := ledger.to_json()) == before:
        note_contact(caller, key if leased else "")
        return leased
    is_stored = note_ledger(caller, key, after)
    if is_stored is None:
        if settings.WEB_PROCESSES > 1:
            leased = _lease(caller, ledger := Ledger.from_json(before), is_shared=False)
        caches["local"].set(kept_as, (caller.ledger, ledger.to_json()), KEEP_SECONDS)
    elif not is_stored:
        raise _Overtaken
    return leased


def _lease(caller: Caller, ledger: Ledger, *, is_shared: bool) -> Leased:
    moment, length = timezone.now(), caller.spot_seconds
    now, issued_ms = moment.timestamp(), int(moment.timestamp() * 1000)
    [today] = rundowns([(caller.revision, caller.revision.local_day(moment))])
    if urgent := [each for each in today.messages if each.start <= now < each.end]:
        showing = Showing(message=urgent[-1])
        return showing, Lease(key_of(showing), 0, length, issued_ms, int(now))

    rows = _fates(caller.player_id, ledger.handed[0].number) if ledger.handed else []
    fates = {number: Fate(shown and shown.timestamp(), has_failed) for number, shown, has_failed in rows}
    ledger.settle(fates, now, length, today.grid.start)
    start = max(now, ledger.busy_until)
    if start - now > FURTHEST_AHEAD.seconds:
        return None
    due = max(start, now + ledger.wait)
    latest_end = now + (due - now) * SLOWEST_PACE + length - LENGTH_TOLERANCE_SECONDS
    opening = decide_opening(caller.revision, today, now, start, latest_end)
    if opening is None:
        return None
    showing = ledger.choose(opening, now, is_shared=is_shared)
    ledger.busy_until = start + length
    if showing.creative is None:
        return None
    ledger.handed.append(Handed(ledger.answers, showing.flight_id or UNSOLD, round(now, 1), int(due)))
    return showing, Lease(key_of(showing), ledger.answers, length, issued_ms, int(due))


@prepared
def _fates(player_id: int, first_number: int) -> QuerySet[LeaseReport, Any]:
    reports = LeaseReport.objects.filter(player=player_id, number__gte=first_number)
    return reports.values_list("number", "shown_at", "has_failed")
