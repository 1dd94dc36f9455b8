"""Reading stored counts into the tables that the learner takes."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

import pandas as pd
from django.db.models import OuterRef, QuerySet, Subquery, TextField
from django.db.models.functions import Cast, Coalesce

from billboards.audience.models import AudienceCount
from billboards.inventory.models import Face
from waypost.learning.audience.clock import unix_seconds
from waypost.learning.audience.history import by_hour

COLUMNS = ["face", "time", "count", "ad", "weather", "temperature", "event"]
TYPES = {"face": "int64", "count": "float64", "ad": "int64", "temperature": "float32"}


def latest_counts() -> dict[int, datetime]:
    """When each face that has counts was last counted."""
    latest = AudienceCount.objects.filter(face=OuterRef("pk")).order_by("-time").values("time")[:1]
    faces = Face.objects.annotate(latest=Subquery(latest)).filter(latest__isnull=False)
    return dict(faces.order_by().values_list("pk", "latest"))


def recent_history(faces: Iterable[Face], length: timedelta) -> pd.DataFrame:
    """People an hour, for so long up to each face's latest count. At least one face must have counts."""
    latest = latest_counts()
    parts = [
        hourly_counts(face, face.counts.filter(time__gte=latest[face.pk] - length))
        for face in sorted(faces, key=lambda face: face.pk)
        if face.pk in latest
    ]
    return pd.concat(parts, ignore_index=True)


def hourly_counts(face: Face, counts: QuerySet[AudienceCount]) -> pd.DataFrame:
    """Some of one face's counts, by local hour. `ad` is 0 where a count names no creative."""
    # pandas reads times from text several times faster than Django makes datetimes.
    rows = counts.values_list(
        "face", Cast("time", TextField()), "count", Coalesce("creative_id", 0), *COLUMNS[4:]
    )
    readings = pd.DataFrame(list(rows), columns=COLUMNS).astype(TYPES)
    readings["time"] = unix_seconds(
        pd.DatetimeIndex(pd.to_datetime(readings["time"], format="ISO8601", utc=True))
    )
    return readings.assign(clock=0) if readings.empty else by_hour(readings, face.timezone)


def by_zone(faces: Iterable[Face]) -> dict[str, list[int]]:
    """The faces' positions, by time zone."""
    positions = defaultdict(list)
    for position, face in enumerate(faces):
        positions[face.timezone].append(position)
    return positions
