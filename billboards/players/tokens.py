"""Giving a device a screen, and taking it away."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from billboards.delivery.plays import PlayReport, UnreadableReport
from billboards.inventory.models import Face
from billboards.players.callers import Caller
from billboards.players.logs import Report
from billboards.players.models import Pairing, Player
from waypost.core.tokens import hash_of, readable_code
from waypost.errors import Refusal

CODE_LIFE = timedelta(minutes=10)
LAST_REPORTS_FOR = timedelta(days=30)
UNSENT_SINCE = timedelta(days=1)  # before its last contact, since uploads may fail while polls go through
LAST_SPOT = timedelta(minutes=2)


def add_player(face: Face, kind: str = Player.Kind.BROWSER) -> tuple[Player, str]:
    """The player and its token, which cannot be read again."""
    token = _new_token()
    return _create(face, kind, hash_of(token)), token


def begin_pairing() -> tuple[str, str]:
    """A code for the device to show, and the token that will work once an operator has typed it in."""
    now, token = timezone.now(), _new_token()
    Pairing.objects.filter(expires_at__lte=now).delete()
    waiting = {"token_hash": hash_of(token), "expires_at": now + CODE_LIFE}
    while True:
        pairing, is_new = Pairing.objects.get_or_create(waiting, code=readable_code(6))
        if is_new:
            return pairing.code, token


@transaction.atomic
def pair(code: str, face: Face) -> Player:
    typed = "".join(filter(str.isalnum, code)).upper()
    pairing = Pairing.objects.select_for_update().filter(code=typed, expires_at__gt=timezone.now()).first()
    if pairing is None:
        raise Refusal("No device is showing that code. Codes change every ten minutes, so read it again.")
    pairing.delete()
    return _create(face, Player.Kind.BROWSER, pairing.token_hash)


def revoke(player: Player) -> None:
    player.revoked_at = player.revoked_at or timezone.now()
    player.save(update_fields=["revoked_at"])


def may_report(caller: Caller) -> bool:
    """A revoked player gets nothing more to play, but may still hand in what it has played."""
    return caller.revoked_at is None or timezone.now() < caller.revoked_at + LAST_REPORTS_FOR


def unless_revoked(caller: Caller, reports: list[Report]) -> list[Report]:
    """Of a revoked player's plays, only those that it can have had left to send count."""
    if caller.revoked_at is None:
        return reports
    first, last = (caller.last_seen or caller.revoked_at) - UNSENT_SINCE, caller.revoked_at + LAST_SPOT

    def checked(play: PlayReport) -> Report:
        if first <= play.start.replace(tzinfo=play.start.tzinfo or caller.revision.zone) <= last:
            return play
        reason = "Its player is revoked, and this is not from the time between its last contact and then."
        return UnreadableReport(f"{play.creative} at {play.start.isoformat()}", reason)

    return [checked(each) if isinstance(each, PlayReport) else each for each in reports]


def _new_token() -> str:
    return secrets.token_hex(20)  # lower case, as some players replace LAT and LNG anywhere in an address


def _create(face: Face, kind: str, token_hash: str) -> Player:
    if not face.is_digital:
        raise Refusal(f"{face.code} is not a screen.")
    return Player.objects.create(face=face, kind=kind, token_hash=token_hash)
