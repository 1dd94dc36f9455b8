"""What a face is expected to deliver, for prices and plans."""

from collections.abc import Iterable, Sequence
from datetime import date

from billboards.audience.models import AudienceCount
from billboards.inventory.models import Face

IMPRESSION_FIELDS = ("weekly_impressions", "changed_at")


def face_impressions(faces: Iterable[Face], first: date, last: date) -> dict[int, float | None]:
    """The whole face's impressions in its open hours on those local days, by face id.

    They come from the forecast where a face has counts, else from its weekly impressions; else None.
    """
    faces, days = list(faces), max((last - first).days + 1, 0)
    impressions = {
        face.pk: None if face.weekly_impressions is None else face.weekly_impressions * days / 7
        for face in faces
    }
    if days and AudienceCount.objects.exists():
        from billboards.audience.totals import forecast_impressions

        impressions |= forecast_impressions(faces, first, days)
    return impressions


def slot_impressions(faces: Sequence[Face], first: date, last: date) -> dict[int, int | None]:
    """Those of one slot, all day."""
    whole = face_impressions(faces, first, last)
    return {
        face.pk: None if (audience := whole[face.pk]) is None else round(audience / face.slots)
        for face in faces
    }
