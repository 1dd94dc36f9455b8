"""What a face is expected to deliver, for prices and plans."""

from collections.abc import Iterable
from datetime import date

from billboards.audience.models import AudienceCount
from billboards.inventory.models import Face


def face_impressions(faces: Iterable[Face], first: date, last: date) -> dict[int, float | None]:
    """The whole face's impressions in its open hours on those local days, by face id.

    They come from the forecast where a face has counts, else from its weekly impressions; else None.
    """
    faces, weeks = list(faces), max((last - first).days + 1, 0) / 7
    stated = {
        face.pk: None if face.weekly_impressions is None else face.weekly_impressions * weeks
        for face in faces
    }
    return stated | _forecast_impressions(faces, first, last) if AudienceCount.objects.exists() else stated


def _forecast_impressions(faces: list[Face], first: date, last: date) -> dict[int, float | None]:
    import numpy as np

    from billboards.audience.forecasts import forecast_audience
    from billboards.audience.history import by_zone, latest_counts
    from billboards.audience.hours import is_open, local_hours
    from billboards.audience.usual_weeks import impressions_a_person

    latest = latest_counts()
    counted = [face for face in faces if face.pk in latest]
    impressions: dict[int, float | None] = {}
    for zone, positions in by_zone(counted).items():
        group, hours = [counted[at] for at in positions], local_hours(zone, first, last)
        people = (forecast_audience(group, hours) * is_open(group, hours)).sum(axis=1, dtype=float)
        for face, total in zip(group, people.tolist(), strict=True):
            impressions[face.pk] = None if np.isnan(total) else total * impressions_a_person(face)
    return impressions
