"""Urgent messages. They need no solve and no worker: the next poll has them."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone

from billboards.inventory.models import Face
from billboards.occupancy.windows import days_between
from billboards.scheduling.models import OwedPlays, UrgentMark, UrgentMessage
from billboards.scheduling.programmes import programmes, read_revisions
from waypost.errors import Refusal

LONGEST = timedelta(days=3)
MAX_LETTERS = 280


def start_message(text: str, faces: Sequence[Face], duration: timedelta) -> UrgentMessage:
    """Take over the screens now. Call it outside a transaction, or counting what is owed delays it."""
    if not 0 < len(text := text.strip()) <= MAX_LETTERS:
        raise Refusal(f"Write a message of up to {MAX_LETTERS} letters.")
    if not faces:
        raise Refusal("Choose at least one screen.")
    if static := [face.code for face in faces if not face.is_digital]:
        raise Refusal(f"Only screens can show a message, not {', '.join(static)}.")
    if not timedelta(0) < duration <= LONGEST:
        raise Refusal(f"A message lasts up to {LONGEST.days} days.")
    now = timezone.now()
    with transaction.atomic():
        message = UrgentMessage.objects.create(text=text, start=now, end=now + duration)
        message.faces.set(faces)
        _mark(message)
    _record_owed(message)
    return message


def end_message(message: UrgentMessage) -> None:
    if not message.is_showing:
        raise Refusal("That message has already ended.")
    with transaction.atomic():
        message.end = timezone.now()
        message.save(update_fields=["end"])
        _mark(message)
    _record_owed(message)


def _mark(message: UrgentMessage) -> None:
    marks = [UrgentMark(face=face, changed_at=timezone.now()) for face in message.faces.order_by("pk")]
    UrgentMark.objects.bulk_create(
        marks, update_conflicts=True, unique_fields=["face"], update_fields=["changed_at"]
    )


def _record_owed(changed: UrgentMessage) -> None:
    """Count what it displaces, and again what others on its screens do: the newest message has a spot."""
    others = UrgentMessage.objects.filter(faces__in=changed.faces.all(), end__gt=changed.start)
    for message in others.distinct():
        owed = _displaced(message)
        with transaction.atomic():
            message.owed.all().delete()
            OwedPlays.objects.bulk_create(owed)


def _displaced(message: UrgentMessage) -> list[OwedPlays]:
    wanted = [
        (revision, day)
        for revision in read_revisions(list(message.faces.all()))
        for day in days_between(revision.local_day(message.start), revision.local_day(message.end))
    ]
    owed = []
    for (_, day), programme in zip(wanted, programmes(wanted), strict=True):
        is_ours = np.zeros(programme.grid.spots, bool)
        for each in programme.messages:
            covered = programme.grid.touching(each.start, each.end)
            is_ours[covered.start : covered.stop] = each.id == message.pk
        owed += [
            OwedPlays(message=message, flight_id=programme.ads[row].flight_id, day=day, plays=plays)
            for row, plays in Counter(programme.spots[is_ours].tolist()).items()
            if row >= 0
        ]
    return owed
