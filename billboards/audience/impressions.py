"""What a face is expected to deliver, for prices and plans."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from functools import cache

from billboards.audience.models import AudienceCount
from billboards.inventory.models import Face
from billboards.occupancy.spans import open_spans
from billboards.occupancy.windows import Window

IMPRESSION_FIELDS = ("weekly_impressions", "counts_changed_at")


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


def shares_in_windows(
    wanted: Sequence[tuple[Face, Sequence[Window]]], first: date, last: date
) -> list[float]:
    """For each face, the part of its audience on those days that passes while any of the windows is open."""
    if not (faces := [face for face, windows in wanted if windows]):
        return [1.0] * len(wanted)
    from billboards.audience.curves import audience_curves

    curves = audience_curves(faces, first, last + timedelta(days=1))  # a window may run overnight
    spans = cache(lambda windows, zone: open_spans(windows, zone, first, last))

    def share(face: Face, windows: Sequence[Window]) -> float:
        inside, whole = (curves[face.pk].people_in(spans(each, face.zone)) for each in (tuple(windows), ()))
        return min(inside / whole, 1.0) if whole else 0.0

    return [share(face, windows) if windows else 1.0 for face, windows in wanted]


def grp(face: Face, impressions: float | None) -> float | None:
    """Rating points: impressions as a percentage of the face's population."""
    return 100 * impressions / face.population if face.population and impressions is not None else None


def impressions_of_slot(face: Face, people: float) -> float:
    """What an ad in every loop gets while so many people pass, by the face's formula."""
    return people * face.audience_share_per_play * 3600 / face.loop_seconds


def grp_of_slot(face: Face, people: float) -> float | None:
    return grp(face, impressions_of_slot(face, people))
