"""Urgent messages. They need no solve and no worker: the next poll has them."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from math import ceil

from django.db import transaction
from django.template.defaultfilters import pluralize
from django.utils import timezone

from billboards.inventory.models import Face
from billboards.playout.decisions import spots_at
from billboards.playout.displacement import LONGEST_SPOT
from billboards.playout.models import UrgentMessage, mark_overlays
from waypost.errors import Refusal

LONGEST = timedelta(days=3)
MAX_LETTERS = 280


def start_message(text: str, faces: Sequence[Face], duration: timedelta) -> UrgentMessage:
    """Take over the screens now."""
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
        message = UrgentMessage.objects.create(text=text, start=now, end=now + duration, counted_until=now)
        message.faces.set(faces)
        mark_overlays(message.faces.values_list("pk", flat=True))
    return message


def end_message(message: UrgentMessage) -> None:
    if not message.is_showing:
        raise Refusal("That message has already ended.")
    with transaction.atomic():
        message.end = timezone.now()
        message.save(update_fields=["end"])
        mark_overlays(message.faces.values_list("pk", flat=True))


def screens_showing(messages: Sequence[UrgentMessage]) -> Counter[int]:
    """By message id, on how many screens each is now. A newer one may cover it, and a spot may outlast it."""
    now = timezone.now()
    recent = [each.pk for each in messages if each.end > now - LONGEST_SPOT]
    links = UrgentMessage.faces.through.objects.filter(urgentmessage__in=recent)
    spots = spots_at(list(Face.objects.filter(pk__in=links.values("face"))), now)
    return Counter(spot.message.id for spot in spots.values() if spot.message)


def what_follows(ended: UrgentMessage) -> str:
    """In words for the operator: when it leaves its screens, and what they show then."""
    faces = list(ended.faces.all())
    lasting = spots_at(faces, ended.end).values()
    ends = [spot.end for spot in lasting if spot.message and spot.message.id == ended.pk]
    gone = max(ends, default=ended.end)
    others = Counter(spot.message.text for spot in spots_at(faces, gone).values() if spot.message)
    sentences = ["The message has ended."]
    if ends:
        sentences.append(
            f"It stays until its spot is over, up to {ceil((gone - ended.end).total_seconds())} s."
        )
    sentences += [f"“{text}” is still on air on {_screens(count)}." for text, count in others.items()]
    if back := len(faces) - others.total():
        sentences.append(f"The schedule {'then resumes' if ends else 'has resumed'} on {_screens(back)}.")
    return " ".join(sentences)


def _screens(count: int) -> str:
    return f"{count:,} screen{pluralize(count)}"
