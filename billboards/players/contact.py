"""Who is calling. Every poll starts here, so it is at most one query and one write, which may be skipped."""

import threading
import time
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from billboards.players.content import read_key
from billboards.players.models import Player
from billboards.players.writing import try_writing, update
from billboards.playout.models import Switch
from billboards.playout.pictures import picture_size
from billboards.playout.rundowns import REVISION_FIELDS, Revision
from waypost.core.prepared import prepared
from waypost.core.tokens import hash_of

NOTED_EVERY = timedelta(seconds=20)  # polls come faster than health needs to know
OVERDUE = 3 * NOTED_EVERY
GATHERED_SECONDS = 1
ROLL_SECONDS, ROLL_FROM = 1, 25
"""The roll is read this often, while so many players poll in that time."""
_NOTE = f"UPDATE {Player._meta.db_table} SET last_seen = %s, playing = %s"


class Caller(NamedTuple):
    token: str
    player_id: int
    revoked_at: datetime | None
    last_seen: datetime | None
    playing: str
    ledger: str
    spot_seconds: int
    size: tuple[int, int]
    """In pixels."""
    last_switch: int | None
    """Switches are only ever added after the others, so this id stands for all of them."""
    revision: Revision


class _Roll:
    """A busy process reads all its pollers in one query a second, which costs as much as fifty polls."""

    def __init__(self) -> None:
        self._rows: dict[str, tuple[Any, ...]] = {}
        self._heard: set[str] = set()
        self._lock, self._due_at, self._good_until = threading.Lock(), 0.0, 0.0

    def find(self, token: str) -> Caller | None:
        token_hash, now, is_to_read = hash_of(token), time.monotonic(), False
        with self._lock:
            self._heard.add(token_hash)
            if now >= self._due_at:
                is_to_read = len(self._heard) >= ROLL_FROM and now < self._due_at + ROLL_SECONDS
                self._heard, self._due_at = set(), now + ROLL_SECONDS
        if is_to_read:
            self._rows, self._good_until = {row[0]: row for row in _pollers()}, now + 2 * ROLL_SECONDS
        row = self._rows.get(token_hash) if self.is_kept else None
        return _caller(token, row) if row else None

    @property
    def is_kept(self) -> bool:
        return time.monotonic() < self._good_until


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


_roll, _gathered = _Roll(), _Gathered()


def identify(token: str) -> Caller | None:
    return identify_by_hash(hash_of(token), token)


def identify_by_hash(token_hash: str, token: str = "") -> Caller | None:
    rows = _by_token(token_hash)
    return _caller(token, rows[0]) if rows else None


def identify_from_roll(token: str) -> Caller | None:
    """As it was up to two seconds ago. None if this process is not busy enough to keep a roll."""
    return _roll.find(token)


def _callers(**which: Any) -> QuerySet[Player, Any]:
    last_switch = Subquery(Switch.objects.filter(face=OuterRef("face")).order_by("-end").values("pk")[:1])
    face_id, zone, *marks = (f"face__{each}" for each in REVISION_FIELDS)
    screen = "face__spot_seconds", "face__pixel_width", "face__pixel_height", last_switch, face_id, zone
    # As text, since the drivers' reading of times would be most of a roll's cost, and few rows are used.
    times = (Cast(name, TextField()) for name in ("revoked_at", "last_seen", *marks))
    return Player.objects.filter(**which).values_list(
        "token_hash", "pk", "playing", "ledger", *screen, *times
    )


_by_token = prepared(lambda token_hash: _callers(token_hash=token_hash))
_pollers = prepared(lambda: _callers(kind=Player.Kind.BROWSER, revoked_at=None))


def _caller(token: str, row: tuple[Any, ...]) -> Caller:
    _, pk, playing, ledger, seconds, width, height, last_switch, face_id, zone, *times = row
    revoked_at, last_seen, *marks = (
        each and datetime.fromisoformat(each).replace(tzinfo=UTC) for each in times
    )
    screen = seconds, picture_size(width, height), last_switch, Revision(face_id, zone, *marks)
    return Caller(token, pk, revoked_at, last_seen, playing, ledger, *screen)


def note_contact(caller: Caller, playing: str = "") -> None:
    now, last_seen = timezone.now(), caller.last_seen
    is_news = last_seen is None or now - last_seen >= OVERDUE or (playing and not caller.playing)
    # On a busy server a later poll is sure to come, and after an outage all are overdue together.
    if last_seen is None or (is_news and not _roll.is_kept):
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
