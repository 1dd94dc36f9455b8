from collections.abc import Iterator
from datetime import date
from itertools import chain, groupby, islice
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from billboards.delivery.impressions import Audiences
from billboards.delivery.models import DailyDelivery, Play, PlaySum
from billboards.inventory.models import Face, FaceQuerySet
from waypost.core.batches import batched
from waypost.files.exporting import on_days

FACES_A_QUERY = 64
FIRST_ROWS, ROWS_AT_ONCE = 128, 1024


def play_rows(first: date | None, last: date | None) -> Iterator[tuple[Any, ...]]:
    for face in _with_plays(Face.objects.all(), DailyDelivery.objects.all()):
        zone = face.zone
        plays = Play.objects.filter(on_days("start", first, last, zone), face=face).order_by("start")
        for code, start, seconds in plays.values_list("creative__code", "start", "seconds").iterator():
            yield face.code, code, start.astimezone(zone), _plain(seconds), 1, _plain(seconds), None
        sums = PlaySum.objects.filter(on_days("start", first, last, zone), face=face).order_by("start", "pk")
        for each in sums.select_related("creative").iterator():
            figures = _plain(each.seconds / each.plays), each.plays, _plain(each.seconds)
            start, end = each.start.astimezone(zone), each.end.astimezone(zone)
            yield face.code, each.creative.code, start, *figures, end


def delivery_rows(
    first: date | None, last: date | None, faces: FaceQuerySet | None = None
) -> Iterator[tuple[Any, ...]]:
    """By face, day and creative. The first few come quickly, for a reader who wants only a page."""
    wanted = DailyDelivery.objects.filter(day__range=(first or date.min, last or date.max))
    groups = _groups(Face.objects.all() if faces is None else faces, wanted)
    for batch in chain(batched(islice(groups, FIRST_ROWS), FIRST_ROWS), batched(groups, ROWS_AT_ONCE)):
        yield from _with_impressions(batch)


def _groups(faces: FaceQuerySet, wanted: QuerySet[DailyDelivery]) -> Iterator[list[Any]]:
    """For each face, day and creative, a row for each flight that carried it."""
    columns = "face", "day", "creative__code", "plays", "seconds", "hourly_plays"
    for face_ids in batched(_with_plays(faces, wanted).values_list("pk", flat=True), FACES_A_QUERY):
        rows = wanted.filter(face__in=face_ids).order_by("face__code", "day", "creative__code")
        for _, alike in groupby(rows.values_list(*columns).iterator(FIRST_ROWS), lambda row: row[:3]):
            yield list(alike)


def _with_impressions(groups: list[list[Any]]) -> Iterator[tuple[Any, ...]]:
    faces, days = Face.objects.in_bulk({alike[0][0] for alike in groups}), [alike[0][1] for alike in groups]
    audiences = Audiences(faces.values(), min(days), max(days))
    for alike in groups:
        face_id, day, code = alike[0][:3]
        *_, plays, seconds, hourly_plays = zip(*alike, strict=True)
        seen = [audiences.of_plays(faces[face_id], day, each).total for each in hourly_plays]
        known = [each for each in seen if each is not None]
        impressions = _plain(round(sum(known), 2)) if known else None
        yield faces[face_id].code, day, code, sum(plays), _plain(sum(seconds)), impressions


def _with_plays(faces: FaceQuerySet, deliveries: QuerySet[DailyDelivery]) -> FaceQuerySet:
    return faces.filter(Exists(deliveries.filter(face=OuterRef("pk"))))


def _plain(number: float) -> float:
    return int(number) if float(number).is_integer() else round(number, 3)
