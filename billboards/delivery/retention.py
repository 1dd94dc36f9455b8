"""Old plays are packed rather than forgotten, so one that is sent again years later still counts once."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Min, QuerySet
from django.utils import timezone

from billboards.delivery.models import DeliveryPolicy, PackedPlays, Play, SetAsidePlay
from billboards.inventory.models import Face
from waypost.core.batches import batched, giving_way
from waypost.core.prepared import prepared

MILLISECOND = timedelta(milliseconds=1)
OFFSET = np.dtype("<u4")
IDS_AT_ONCE = 500_000  # screens' plays are interleaved, so fewer would leave little for each pack
PLAYS_A_TRANSACTION = 5_000


@prepared
def lock_face(face_id: int) -> QuerySet[Face, Any]:
    """Whoever changes a face's plays holds this, so that checking and then writing is safe."""
    return Face.objects.select_for_update(no_key=True).filter(pk=face_id).order_by().values_list("pk")


def stored_plays(face: Face, first: datetime, last: datetime) -> Iterator[tuple[datetime, int]]:
    """The start and creative of each play between two UTC times, and of each packed one on their days."""
    yield from _single_plays(face.pk, first, last)
    for pack in _packs(face.pk, first.date(), last.date()):
        midnight = datetime.combine(pack.utc_day, time(0), UTC)
        for offset in np.frombuffer(pack.starts, OFFSET).tolist():
            yield midnight + offset * MILLISECOND, pack.creative_id


@prepared
def _single_plays(face_id: int, first: datetime, last: datetime) -> QuerySet[Play, tuple[datetime, int]]:
    return Play.objects.filter(face=face_id, start__range=(first, last)).values_list("start", "creative")


@prepared
def _packs(face_id: int, first: date, last: date) -> QuerySet[PackedPlays]:
    return PackedPlays.objects.filter(face=face_id, utc_day__range=(first, last))


def has_old_plays() -> bool:
    cutoff, oldest = _cutoff(), Play.objects.order_by("pk").first()
    return (
        bool(oldest and oldest.stored_at < cutoff)
        or SetAsidePlay.objects.filter(stored_at__lt=cutoff).exists()
    )


def pack_old_plays() -> int:
    """Pack the plays, and drop the set-aside reports, that were stored longer ago than the policy says."""
    cutoff, packed = _cutoff(), 0
    SetAsidePlay.objects.filter(stored_at__lt=cutoff).delete()
    while ids_by_face := _oldest_plays(cutoff):
        parts = (
            (face, part) for face, ids in ids_by_face.items() for part in batched(ids, PLAYS_A_TRANSACTION)
        )
        packed += sum(_pack(*each) for each in giving_way(parts))
    return packed


def _oldest_plays(cutoff: datetime) -> dict[int, list[int]]:
    """Ids follow the order of storing, which spares this table an index on `stored_at`."""
    first = Play.objects.aggregate(first=Min("pk"))["first"] or 0
    old = Play.objects.filter(pk__range=(first, first + IDS_AT_ONCE), stored_at__lt=cutoff)
    ids_by_face = defaultdict(list)
    for face_id, play_id in old.values_list("face", "pk").iterator():
        ids_by_face[face_id].append(play_id)
    return ids_by_face


def _cutoff() -> datetime:
    return timezone.now() - timedelta(days=DeliveryPolicy.current().keep_plays_days)


@transaction.atomic
def _pack(face_id: int, play_ids: list[int]) -> int:
    lock_face(face_id)
    plays = Play.objects.filter(pk__in=play_ids)
    offsets: dict[tuple[date, int], list[int]] = defaultdict(list)
    for start, creative in plays.values_list("start", "creative"):
        offsets[start.date(), creative].append((start - datetime.combine(start, time(0), UTC)) // MILLISECOND)
    earlier = PackedPlays.objects.filter(face=face_id, utc_day__in={day for day, _ in offsets})
    stored = {(pack.utc_day, pack.creative_id): bytes(pack.starts) for pack in earlier}
    packs = [
        PackedPlays(
            face_id=face_id,
            utc_day=day,
            creative_id=creative,
            starts=stored.get((day, creative), b"") + np.array(added, OFFSET).tobytes(),
        )
        for (day, creative), added in offsets.items()
    ]
    PackedPlays.objects.bulk_create(
        packs, update_conflicts=True, unique_fields=["face", "utc_day", "creative"], update_fields=["starts"]
    )
    return plays.delete()[0]
