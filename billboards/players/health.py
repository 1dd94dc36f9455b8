"""Which screens are in touch, and what they last said that they were playing."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache

from django.db import models, transaction
from django.db.models import F, Max
from django.urls import reverse
from django.utils import timezone

from billboards.creatives.models import Creative
from billboards.inventory.models import Face, FaceQuerySet
from billboards.players.content import Content, read_key
from billboards.players.models import Player
from waypost.core import mail

SILENT_AFTER = timedelta(minutes=10)


class State(models.TextChoices):
    """The most pressing first."""

    SILENT = "silent"
    ONLINE = "online"
    CLOSED = "closed"
    WAITING = "waiting", "No contact yet"
    UNPAIRED = "unpaired", "No player"


@dataclass(frozen=True)
class Health:
    face: Face
    player: Player | None
    """The one that was last in touch."""
    state: State
    playing: str


def read_health(screens: FaceQuerySet | None = None) -> list[Health]:
    now, screens = timezone.now(), Face.objects.screens() if screens is None else screens
    players = Player.objects.filter(face__in=screens, revoked_at=None)
    players = players.order_by(F("last_seen").asc(nulls_first=True))
    latest = {player.face_id: player for player in players}
    shown = {face_id: content for face_id, player in latest.items() if (content := read_key(player.playing))}
    creatives = Creative.objects.in_bulk({each.creative_id for each in shown.values() if each.creative_id})
    found = [
        Health(
            face,
            latest.get(face.pk),
            _state(face, latest.get(face.pk), now),
            _title(shown.get(face.pk), creatives),
        )
        for face in screens
    ]
    return sorted(found, key=lambda health: list(State).index(health.state))


def silent_screens() -> list[int]:
    """Their ids, by code. No screen is read whole, since an outage can silence all of them."""
    now, players = timezone.now(), Player.objects.filter(revoked_at=None)
    last_contact = players.values("face").annotate(last=Max("last_seen"))
    quiet = Face.objects.screens().filter(
        pk__in=last_contact.filter(last__lte=now - SILENT_AFTER).values("face")
    )

    @cache
    def is_due(zone: str, opens_at: int, closes_at: int) -> bool:
        return _is_due(Face(timezone=zone, opens_at=opens_at, closes_at=closes_at), now)

    return [
        pk for pk, *hours in quiet.values_list("pk", "timezone", "opens_at", "closes_at") if is_due(*hours)
    ]


def newly_silent() -> list[Player]:
    """The last players of silent screens, where the operator has not been told since they were in touch."""
    players = []
    for health in read_health(Face.objects.filter(pk__in=silent_screens())):
        player = health.player
        if (
            player
            and player.last_seen
            and (player.silence_reported_at or player.last_seen) <= player.last_seen
        ):
            player.face = health.face
            players.append(player)
    return players


@transaction.atomic
def report_silence() -> int:
    if players := newly_silent():
        address = mail.absolute_url(reverse("admin:screen_health"))
        mail.send_to_operator("billboards/players/silent.txt", players=players, address=address)
        Player.objects.filter(pk__in=[each.pk for each in players]).update(silence_reported_at=timezone.now())
    return len(players)


def _state(face: Face, player: Player | None, now: datetime) -> State:
    if player is None:
        return State.UNPAIRED
    if player.last_seen is None:
        return State.WAITING
    if now - player.last_seen < SILENT_AFTER:
        return State.ONLINE
    return State.SILENT if _is_due(face, now) else State.CLOSED


def _is_due(face: Face, now: datetime) -> bool:
    """A screen that is switched off overnight gets the same time to come back."""
    return all(moment.astimezone(face.zone).hour in face.open_hours for moment in (now - SILENT_AFTER, now))


def _title(content: Content | None, creatives: dict[int, Creative]) -> str:
    if content is None:
        return ""
    if content.creative_id:
        return str(creatives.get(content.creative_id, ""))
    return "Urgent message" if content.message_id else "Nothing"
