"""Noting that a player is in touch. That is at most one write, which may be skipped."""

import threading
import time
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from billboards.players.callers import Caller, roll
from billboards.players.content import read_key
from billboards.players.models import Player
from billboards.players.writing import try_writing, update

NOTED_EVERY = timedelta(seconds=20)  # polls come faster than health needs to know
OVERDUE = 3 * NOTED_EVERY
GATHERED_SECONDS = 1
_NOTE = f"UPDATE {Player._meta.db_table} SET last_seen = %s, playing = %s"


class _Gathered:
    """Contacts that can wait for a later poll to write them, since a commit costs more than a poll."""

    def __init__(self) -> None:
        self._rows: dict[int, tuple[datetime, str, int, datetime]] = {}
        self._lock, self._written_at = threading.Lock(), 0.0

    def add(self, player_id: int, last_seen: datetime, playing: str) -> None:
        with self._lock:
            self._rows[player_id] = timezone.now(), playing, player_id, last_seen
            if time.monotonic() - self._written_at < GATHERED_SECONDS:
                return
            rows, self._rows, self._written_at = self._rows, {}, time.monotonic()
        # One that was noted meanwhile is left alone. If none can be written, the next polls add them again.
        sql = f"{_NOTE} WHERE id = %s AND last_seen = %s"
        try_writing(transaction.atomic(lambda: update(sql, *(rows[each] for each in sorted(rows)))))


_gathered = _Gathered()


def note_contact(caller: Caller, playing: str = "") -> None:
    now, last_seen = timezone.now(), caller.last_seen
    is_news = last_seen is None or now - last_seen >= OVERDUE or (playing and not caller.playing)
    # On a busy server a later poll is sure to come, and after an outage all are overdue together.
    if last_seen is None or (is_news and not roll.is_kept):
        note_playing(caller, playing)
    elif now - last_seen >= NOTED_EVERY and not caller.revoked_at:
        _gathered.add(caller.player_id, last_seen, playing if read_key(playing) else caller.playing)


def note_playing(caller: Caller, key: str) -> None:
    playing = key if read_key(key) else caller.playing
    if not caller.revoked_at:
        try_writing(lambda: update(f"{_NOTE} WHERE id = %s", (timezone.now(), playing, caller.player_id)))


def note_ledger(caller: Caller, key: str, ledger: str) -> bool | None:
    """False if another request has changed it since this one was identified; None if the database is busy."""
    sql, changed = f"{_NOTE}, ledger = %s WHERE id = %s AND ledger = %s", []
    values = timezone.now(), key, ledger, caller.player_id, caller.ledger
    return bool(changed[0]) if try_writing(lambda: changed.append(update(sql, values))) else None
