"""Reading stored counts and conditions into the tables that the learner takes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import reduce
from operator import or_

import numpy as np
import pandas as pd
from django.db.models import OuterRef, Q, QuerySet, Subquery, TextField, Value
from django.db.models.functions import Cast, Coalesce

from billboards.audience.models import AudienceCount, Condition, FeedHour, area_key
from billboards.creatives.models import Creative
from billboards.inventory.models import Face
from waypost.errors import NotEnoughData
from waypost.learning.audience.clock import unix_seconds
from waypost.learning.audience.context import labels
from waypost.learning.audience.history import HORIZON, MEMORY, MOST_ORIGINS, by_hour
from waypost.learning.audience.records import CONDITIONS, Records

FACES_A_QUERY = 16
NUMBER_TYPES = {"face": int, "count": float, "ad": int, "temperature": np.float32}


def latest_counts(faces: Sequence[Face] | None = None) -> dict[int, datetime]:
    """When each face that has counts, or each such of these, was last counted."""
    latest = AudienceCount.objects.filter(face=OuterRef("pk")).order_by("-time").values("time")[:1]
    asked = Face.objects.all() if faces is None else Face.objects.filter(pk__in=[face.pk for face in faces])
    return {pk: time for pk, time in asked.order_by().values_list("pk", Subquery(latest)) if time}


def recent_histories(
    faces: Sequence[Face], seconds: int, context: Sequence[str] = ()
) -> Iterator[pd.DataFrame]:
    """People an hour and those columns of context, for so long up to each face's latest count, in parts."""
    latest = latest_counts(faces)
    counted = [face for face in faces if face.pk in latest]
    for zone, positions in by_zone(counted).items():
        for start in range(0, len(positions), FACES_A_QUERY):
            ids = [counted[at].pk for at in positions[start : start + FACES_A_QUERY]]
            recent = [Q(face=pk, time__gte=latest[pk] - timedelta(seconds=seconds)) for pk in ids]
            yield _by_hour(AudienceCount.objects.filter(reduce(or_, recent)), zone, context)


def hourly_counts(face: Face, counts: QuerySet[AudienceCount]) -> pd.DataFrame:
    """Some of one face's counts, by local hour. `ad` is 0 where a count names no creative."""
    return _by_hour(counts, face.timezone)


def _by_hour(counts: QuerySet[AudienceCount], zone: str, context: Sequence[str] = ()) -> pd.DataFrame:
    rows = counts.values_list("face", _as_text("time"), "count", Coalesce("creative", 0), *context)
    columns = [(name, NUMBER_TYPES.get(name, object)) for name in ("face", "time", "count", "ad", *context)]
    readings = pd.DataFrame(np.fromiter(rows, columns))
    readings["time"] = _seconds(readings["time"])
    return readings if readings.empty else by_hour(readings, zone)


def condition_table(faces: Sequence[Face], when: Q) -> pd.DataFrame:
    """What was entered for those times, and what the feed forecast for these faces' areas."""
    common = _as_text("time"), _as_text("known_at"), "area", "weather", "temperature"
    entered = Condition.objects.filter(when).order_by("known_at").values_list(*common, "event", Value(False))
    fed = FeedHour.objects.filter(when, area__in={area_key(face.area) for face in faces})
    table = pd.DataFrame(
        [*entered, *fed.values_list(*common, Value(""), Value(True))],
        columns=["time", "known_at", "area", *CONDITIONS, "is_fed"],
    )
    return table.astype({"temperature": float, "is_fed": bool}).assign(
        time=_seconds(table["time"]), known_at=_seconds(table["known_at"])
    )


def face_table(faces: Sequence[Face]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "face": [face.pk for face in faces],
            "area": labels(pd.Series([face.area for face in faces])),
            "venue": pd.Categorical([str(face.venue_type or "") for face in faces]),
            "zone": pd.Categorical([face.timezone for face in faces]),
            "population": [face.population or 0 for face in faces],
        }
    )


def by_zone(faces: Sequence[Face]) -> dict[str, list[int]]:
    """The faces' positions, by time zone."""
    positions = defaultdict(list)
    for position, face in enumerate(faces):
        positions[face.timezone].append(position)
    return positions


def _as_text(field: str) -> Cast:
    """pandas reads times from text several times faster than Django makes datetimes."""
    return Cast(field, TextField())


def _seconds(texts: pd.Series) -> np.ndarray:
    return unix_seconds(pd.DatetimeIndex(pd.to_datetime(texts, format="ISO8601", utc=True)))


def stored_records() -> Records:
    if not AudienceCount.objects.exists():
        raise NotEnoughData("There are no audience counts. Import a file of the kind “audience” first.")
    return records_of(list(Face.objects.all()), MEMORY + MOST_ORIGINS * HORIZON)


def records_of(faces: Sequence[Face], seconds: int) -> Records:
    """For so long up to each face's latest count. One of them must have counts."""
    history = pd.concat(recent_histories(faces, seconds, CONDITIONS), ignore_index=True)
    since = datetime.fromtimestamp(history["time"].min(), UTC) - timedelta(hours=1)
    return Records(
        history.astype({"weather": "category", "event": "category"}),
        face_table(faces),
        dict(Creative.objects.values_list("pk", "category")),
        condition_table(faces, Q(time__gte=since)),
    )
