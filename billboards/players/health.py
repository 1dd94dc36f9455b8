"""Which screens are in touch, and what they last said that they were playing."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache
from typing import NamedTuple

from django.db import models, transaction
from django.db.models import F, Max
from django.urls import reverse
from django.utils import timezone

from billboards.creatives.models import Creative
from billboards.inventory.listings import Listing, listings
from billboards.inventory.models import Face
from billboards.players.content import Content, read_key
from billboards.players.models import Player
from waypost.core import mail

SILENT_AFTER = timedelta(minutes=10)
HOURS = ("timezone", "opens_at", "closes_at")


class State(models.TextChoices):
    """The most pressing first."""

    SILENT = "silent"
    ONLINE = "online"
    CLOSED = "closed"
    WAITING = "waiting", "No contact yet"
    UNPAIRED = "unpaired", "No player"


class Health(NamedTuple):
    face: Listing
    last_seen: datetime | None
    state: State
    playing: str


def read_health() -> list[Health]:
    """The most pressing first."""
    now, is_due = timezone.now(), _due_test()
    players = Player.objects.filter(revoked_at=None).order_by(F("last_seen").asc(nulls_first=True))
    latest = {
        pk: (seen, read_key(key)) for pk, seen, key in players.values_list("face", "last_seen", "playing")
    }
    creatives = Creative.objects.only("name", "code").in_bulk(
        {content.creative_id for _, content in latest.values() if content and content.creative_id}
    )
    by_state: dict[State, list[Health]] = {state: [] for state in State}
    for face in listings(Face.objects.screens()):
        last_seen, content = latest.get(face.pk, (None, None))
        if last_seen is None:
            state = State.WAITING if face.pk in latest else State.UNPAIRED
        elif now - last_seen < SILENT_AFTER:
            state = State.ONLINE
        else:
            state = State.SILENT if is_due(face.timezone, face.opens_at, face.closes_at) else State.CLOSED
        by_state[state].append(Health(face, last_seen, state, _title(content, creatives)))
    return [health for alike in by_state.values() for health in alike]


def silent_screens() -> list[int]:
    """Their ids, by code. No screen is read whole, since an outage can silence all of them."""
    last_contact = Player.objects.filter(revoked_at=None).values("face").annotate(last=Max("last_seen"))
    quiet, is_due = last_contact.filter(last__lte=timezone.now() - SILENT_AFTER), _due_test()
    screens = Face.objects.screens().filter(pk__in=quiet.values("face"))
    return [pk for pk, *hours in screens.values_list("pk", *HOURS) if is_due(*hours)]


def dark_screens() -> dict[int, datetime]:
    """By id, the last contact of those that are silent, or closed now and out of touch for over a day."""
    silent, day_ago = set(silent_screens()), timezone.now() - timedelta(days=1)
    players = Player.objects.filter(revoked_at=None, last_seen__isnull=False).values_list("face")
    return {pk: seen for pk, seen in players.annotate(Max("last_seen")) if pk in silent or seen < day_ago}


def newly_silent() -> list[Player]:
    """The last players of silent screens, where the operator has not been told since they were in touch."""
    players = Player.objects.filter(face__in=silent_screens(), revoked_at=None, last_seen__isnull=False)
    latest = {
        each.face_id: each for each in players.select_related("face").order_by("face__code", "last_seen")
    }
    return [
        player
        for player in latest.values()
        if player.last_seen and (player.silence_reported_at or player.last_seen) <= player.last_seen
    ]


@transaction.atomic
def report_silence() -> int:
    if players := newly_silent():
        address = mail.absolute_url(reverse("admin:screen_health"))
        mail.send_to_operator("billboards/players/silent.txt", players=players, address=address)
        Player.objects.filter(pk__in=[each.pk for each in players]).update(silence_reported_at=timezone.now())
    return len(players)


def _due_test() -> Callable[[str, int, int], bool]:
    """Whether a screen with these `HOURS` should be in touch now. Screens mostly share theirs."""
    now = timezone.now()

    @cache
    def is_due(zone: str, opens_at: int, closes_at: int) -> bool:
        face = Face(timezone=zone, opens_at=opens_at, closes_at=closes_at)
        # A screen that is switched off overnight gets the same time to come back.
        return all(each.astimezone(face.zone).hour in face.open_hours for each in (now - SILENT_AFTER, now))

    return is_due


def _title(content: Content | None, creatives: dict[int, Creative]) -> str:
    if content is None:
        return ""
    if content.creative_id:
        return str(creatives.get(content.creative_id, ""))
    return "Urgent message" if content.message_id else "Nothing"
