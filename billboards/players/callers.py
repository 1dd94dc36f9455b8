"""Who is calling. Every poll starts here, so it costs at most one query."""

import threading
import time
from datetime import UTC, datetime
from typing import Any, NamedTuple

from django.db.models import OuterRef, QuerySet, Subquery, TextField
from django.db.models.functions import Cast

from billboards.players.models import Player
from billboards.playout.models import Switch
from billboards.playout.pictures import picture_size
from billboards.playout.rundowns import REVISION_FIELDS, Revision
from waypost.core.prepared import prepared
from waypost.core.tokens import hash_of

ROLL_SECONDS, ROLL_FROM = 1, 25
"""The roll is read this often, while so many players poll in that time."""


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


class Roll:
    """A busy process reads all its pollers in one query a second, which costs as much as fifty polls."""

    def __init__(self) -> None:
        self._rows: dict[str, tuple[Any, ...]] = {}
        self._heard: set[str] = set()
        self._lock, self._due_at, self._good_until = threading.Lock(), 0.0, 0.0

    def find(self, token: str) -> Caller | None:
        """As it was up to two seconds ago. None if this process is not busy enough to keep a roll."""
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


roll = Roll()


def identify(token: str) -> Caller | None:
    return identify_by_hash(hash_of(token), token)


def identify_by_hash(token_hash: str, token: str = "") -> Caller | None:
    rows = _by_token(token_hash)
    return _caller(token, rows[0]) if rows else None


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
