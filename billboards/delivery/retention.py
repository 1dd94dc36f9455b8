"""Old plays are packed rather than forgotten, so one that is sent again years later still counts once."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import takewhile

import numpy as np
from django.db import transaction
from django.utils import timezone

from billboards.delivery.models import DeliveryPolicy, PackedPlays, Play, SetAsidePlay
from billboards.inventory.models import Face

MILLISECOND = timedelta(milliseconds=1)
OFFSET = np.dtype("<u4")
BATCH = 20_000


def lock_face(face_id: int) -> None:
    """Whoever changes a face's plays holds this, so that checking and then writing is safe."""
    Face.objects.select_for_update(no_key=True).filter(pk=face_id).values_list("pk").get()


def packed_plays(face: Face, first: datetime, last: datetime) -> Iterator[tuple[datetime, int]]:
    """The start and creative of each packed play on the UTC days of these two UTC times."""
    for pack in PackedPlays.objects.filter(face=face, utc_day__range=(first.date(), last.date())):
        midnight = datetime.combine(pack.utc_day, time(0), UTC)
        for offset in np.frombuffer(pack.starts, OFFSET).tolist():
            yield midnight + offset * MILLISECOND, pack.creative_id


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
    # Ids follow the order of storing, which spares this table an index on `stored_at`.
    oldest = Play.objects.order_by("pk").values_list("stored_at", "face", "pk")
    while batch := list(takewhile(lambda row: row[0] < cutoff, oldest[:BATCH])):
        ids_by_face = defaultdict(list)
        for _, face_id, play_id in batch:
            ids_by_face[face_id].append(play_id)
        packed += sum(_pack(face_id, ids) for face_id, ids in ids_by_face.items())
    return packed


def _cutoff() -> datetime:
    return timezone.now() - timedelta(days=DeliveryPolicy.current().keep_plays_days)


@transaction.atomic
def _pack(face_id: int, play_ids: list[int]) -> int:
    lock_face(face_id)
    plays = Play.objects.filter(pk__in=play_ids)
    offsets: dict[tuple[date, int], list[int]] = defaultdict(list)
    for start, creative in plays.values_list("start", "creative"):
        offsets[start.date(), creative].append((start - datetime.combine(start, time(0), UTC)) // MILLISECOND)
    for (day, creative), added in offsets.items():
        pack, _ = PackedPlays.objects.get_or_create(face_id=face_id, utc_day=day, creative_id=creative)
        pack.starts = bytes(pack.starts) + np.array(added, OFFSET).tobytes()
        pack.save()
    return plays.delete()[0]
