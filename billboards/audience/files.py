from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from billboards.audience.models import AudienceCount, Condition
from billboards.audience.temperatures import to_celsius
from billboards.estate.files import FACE_HEADERS
from billboards.inventory.models import Change, Face, FaceQuerySet
from waypost.core.models import Installation
from waypost.files.cells import Count, Number, Reference, Text, Time
from waypost.files.exporting import on_days
from waypost.files.registry import Export, Field, Kind, register
from waypost.files.storing import save_columns

if TYPE_CHECKING:
    from waypost.files.batches import Batch

TIME_HEADERS = (
    "timestamp, date time, local time, zeitstempel, horodatage, start time, start, date, datum, hour, zeit, "
    "* utc, * gmt, utc *"
)
CONDITIONS = (
    Field(
        "weather",
        Text(50),
        synonyms="weather condition, conditions, weather main, wetter, météo",
        example="rain",
        only_describes=True,
    ),
    Field(
        "temperature",
        Number(-150, 400, "[°º]? ?[CFK]|[°º]"),
        synonyms="temp, temperatur, temperatura, temperature *, temp c, temp f, temp k, air temperature",
        only_describes=True,
        example="12.5 °C",
    ),
    Field("event", Text(100), synonyms="event name, events, veranstaltung", only_describes=True),
)


def check_counts(batch: "Batch") -> None:
    batch.reject_where(batch.frame["count"].isna(), "count", "it is empty, but count is required")
    to_celsius(batch)


def store_counts(batch: "Batch") -> None:
    times, faces = batch.frame["time"], batch.frame["face"].unique().tolist()
    stored = AudienceCount.objects.filter(face__in=faces, time__range=(times.min(), times.max()))
    save_columns(batch, stored, key=("face", "time", "creative"))
    _touch_if_changed(batch, Face.objects.filter(pk__in=faces), Change.COUNTS)


def store_conditions(batch: "Batch") -> None:
    times = batch.frame["time"]
    save_columns(
        batch, Condition.objects.filter(time__range=(times.min(), times.max())), key=("time", "area")
    )
    _touch_if_changed(batch, Face.objects.screens(), Change.PLAYOUT)


def _touch_if_changed(batch: "Batch", faces: FaceQuerySet, cause: Change) -> None:
    if batch.importing.report.new or batch.importing.report.changed:
        faces.touch(cause)


def export_counts(first: date | None, last: date | None) -> Iterator[Sequence[Any]]:
    for face in Face.objects.all():
        zone = face.zone
        counts = face.counts.filter(on_days("time", first, last, zone)).order_by("time", "creative")
        rows = counts.values_list("time", "count", "creative__code", "weather", "temperature", "event")
        for time, *rest in rows.iterator():
            yield face.code, time.astimezone(zone), *rest


def export_conditions(first: date | None, last: date | None) -> Iterator[Sequence[Any]]:
    zone = Installation.current().zone
    conditions = Condition.objects.filter(on_days("time", first, last, zone)).order_by("time", "area")
    for time, *rest in conditions.values_list("time", "area", "weather", "temperature", "event").iterator():
        yield time.astimezone(zone), *rest


register(
    Kind(
        "audience",
        AudienceCount,
        (
            Field(
                "face",
                Reference(kind="faces", creatable=True),
                True,
                f"{FACE_HEADERS}, code, sensor, site, location id, location name, sensor name, "
                f"location, standort",
                "12B",
            ),
            Field("time", Time(zone_of="face", hourly=True), True, TIME_HEADERS, "2026-03-31 14:00"),
            Field(
                "count",
                Count(),
                True,
                "audience, people, pedestrians, passanten, footfall, visitors, viewers, hourly "
                "counts, counts, "
                "total, traffic, traffic volume, volume, vehicles, anzahl, * count",
                "412",
                may_be_empty=True,  # in an hour that the clocks skipped
            ),
            Field(
                "creative",
                Reference(kind="creatives", creatable=True),
                synonyms="creative code, creative id, ad",
            ),
            *CONDITIONS,
        ),
        store_counts,
        check=check_counts,
        key=("face", "time", "creative"),
        parts_by=("time",),
        export=export_counts,
        description="People counted at each face, hour by hour.",
        api_area="audience",
    )
)
register(
    Kind(
        "conditions",
        Condition,
        (
            Field("time", Time(hourly=True), True, TIME_HEADERS, "2026-03-31 14:00"),
            Field("area", Text(100), synonyms="borough, district, market, city, region", example="Downtown"),
            *CONDITIONS,
        ),
        store_conditions,
        check=to_celsius,
        key=("time", "area"),
        parts_by=("time",),
        export=export_conditions,
        description="Weather forecasts and planned events.",
        api_area="audience",
    )
)


def _forecasts(first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    from billboards.audience.export import forecast_rows

    return forecast_rows(first, last)


register(
    Export(
        "forecasts",
        ("face", "time", "audience", "grp"),
        _forecasts,
        "billboards.view_audiencecount",
        "People and GRP in each open hour of each face with counts, for any dates or the next week.",
        sides=["media"],
    )
)
