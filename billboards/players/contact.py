"""Who is calling. Every poll starts here, so it is one query and at most one write."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from billboards.players.content import read_key
from billboards.players.models import Player
from billboards.players.tokens import hash_of
from billboards.scheduling.programmes import REVISION_FIELDS, Revision

NOTED_EVERY = timedelta(seconds=20)  # polls come faster than health needs to know
_FIELDS = (
    *("pk", "revoked_at", "last_seen", "playing", "leased_until"),
    *(f"face__{name}" for name in ("spot_seconds", "pixel_width", "pixel_height", *REVISION_FIELDS)),
)


class Caller(NamedTuple):
    token: str
    player_id: int
    revoked_at: datetime | None
    last_seen: datetime | None
    playing: str
    leased_until: float
    spot_seconds: int
    size: tuple[int, int]
    """In pixels."""
    revision: Revision


def identify(token: str) -> Caller | None:
    for row in Player.objects.filter(token_hash=hash_of(token)).values_list(*_FIELDS):
        pk, revoked_at, last_seen, playing, leased_until, seconds, width, height, *revision = row
        size = (width, height) if width and height else (1920, 1080)
        return Caller(
            token, pk, revoked_at, last_seen, playing, leased_until, seconds, size, Revision(*revision)
        )
    return None


def note_contact(caller: Caller, playing: str = "") -> None:
    is_due = caller.last_seen is None or timezone.now() - caller.last_seen >= NOTED_EVERY
    if is_due or (playing and not caller.playing):
        note_playing(caller, playing)


def note_playing(caller: Caller, key: str) -> None:
    playing = key if read_key(key) else caller.playing
    Player.objects.filter(pk=caller.player_id).update(last_seen=timezone.now(), playing=playing)
