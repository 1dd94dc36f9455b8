"""Who is calling. Every poll starts here, so it is one query and at most one write, which may be skipped."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from billboards.inventory.models import Face
from billboards.planning.models import Schedule
from billboards.players.content import read_key
from billboards.players.models import Player
from billboards.players.writing import try_writing
from billboards.playout.models import UrgentMark
from billboards.playout.pictures import picture_size
from billboards.playout.queries import fetch, update
from billboards.playout.rundowns import Revision
from waypost.core.tokens import hash_of

NOTED_EVERY = timedelta(seconds=20)  # polls come faster than health needs to know
_NOTE = f"UPDATE {Player._meta.db_table} SET last_seen = %s, playing = %s"
_CALLER = f"""
    SELECT player.id, revoked_at, last_seen, playing, ledger, spot_seconds, pixel_width, pixel_height,
           face.id, face.timezone, face.playout_changed_at, schedule.made_at, mark.changed_at
    FROM {Player._meta.db_table} player
    JOIN {Face._meta.db_table} face ON face.id = player.face_id
    LEFT JOIN {Schedule._meta.db_table} schedule ON schedule.face_id = face.id
    LEFT JOIN {UrgentMark._meta.db_table} mark ON mark.face_id = face.id
    WHERE token_hash = %s
"""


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
    revision: Revision


def identify(token: str) -> Caller | None:
    return identify_by_hash(hash_of(token), token)


def identify_by_hash(token_hash: str, token: str = "") -> Caller | None:
    for row in fetch(_CALLER, token_hash):
        pk, revoked_at, last_seen, playing, ledger, seconds, width, height, *revision = row
        size = picture_size(width, height)
        return Caller(token, pk, revoked_at, last_seen, playing, ledger, seconds, size, Revision(*revision))
    return None


def note_contact(caller: Caller, playing: str = "") -> None:
    is_due = caller.last_seen is None or timezone.now() - caller.last_seen >= NOTED_EVERY
    if is_due or (playing and not caller.playing):
        note_playing(caller, playing)


def note_playing(caller: Caller, key: str) -> None:
    playing = key if read_key(key) else caller.playing
    if not caller.revoked_at:
        try_writing(lambda: update(f"{_NOTE} WHERE id = %s", timezone.now(), playing, caller.player_id))


def note_ledger(caller: Caller, key: str, ledger: str) -> bool | None:
    """False if another request has changed it since this one was identified; None if the database is busy."""
    sql, changed = f"{_NOTE}, ledger = %s WHERE id = %s AND ledger = %s", []
    values = timezone.now(), key, ledger, caller.player_id, caller.ledger
    return bool(changed[0]) if try_writing(lambda: changed.append(update(sql, *values))) else None
