from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import Any

from django.db.models import Exists, OuterRef

from billboards.delivery.impressions import Audiences
from billboards.delivery.models import DailyDelivery, Play
from billboards.inventory.models import Face, FaceQuerySet
from waypost.files.exporting import on_days


def play_rows(first: date | None, last: date | None) -> Iterator[tuple[Any, ...]]:
    for face in _faces_with_plays():
        plays = Play.objects.filter(on_days("start", first, last, face.zone), face=face).order_by("start")
        for code, start, seconds in plays.values_list("creative__code", "start", "seconds").iterator():
            yield face.code, code, start.astimezone(face.zone), _plain(seconds)


def delivery_rows(
    first: date | None, last: date | None, faces: FaceQuerySet | None = None
) -> Iterator[tuple[Any, ...]]:
    for face in _faces_with_plays(faces):
        wanted = face.deliveries.filter(day__range=(first or date.min, last or date.max))
        if not (rows := list(wanted.select_related("creative").order_by("day", "creative__code"))):
            continue
        audiences = Audiences([face], rows[0].day, rows[-1].day)
        for (day, code), group in groupby(rows, lambda row: (row.day, row.creative.code)):
            alike = list(group)  # one for each flight that carried it
            known = [seen for row in alike if (seen := audiences.of_plays(face, row).total) is not None]
            plays, seconds = sum(row.plays for row in alike), sum(row.seconds for row in alike)
            yield (
                face.code,
                day,
                code,
                plays,
                _plain(seconds),
                _plain(round(sum(known), 2)) if known else None,
            )


def _faces_with_plays(faces: FaceQuerySet | None = None) -> list[Face]:
    has_plays = Exists(DailyDelivery.objects.filter(face=OuterRef("pk")))
    return list((Face.objects.all() if faces is None else faces).filter(has_plays))


def _plain(number: float) -> float:
    return int(number) if float(number).is_integer() else round(number, 3)
