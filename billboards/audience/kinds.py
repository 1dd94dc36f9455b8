import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from billboards.audience.models import AudienceCount, Condition
from billboards.inventory.kinds import FACE_HEADERS
from billboards.inventory.models import Face
from waypost.core.models import Installation
from waypost.files.cells import Integer, Number, Reference, Text, Time
from waypost.files.exporting import on_days
from waypost.files.kinds import Field, Kind, register
from waypost.files.storing import save_columns

if TYPE_CHECKING:
    from waypost.files.batches import Batch

TIME_HEADERS = (
    "timestamp, date time, local time, zeitstempel, horodatage, start time, start, date, datum, hour, zeit"
)
CONDITIONS = (
    Field("weather", Text(50), synonyms="weather condition, conditions, wetter, météo", example="rain"),
    Field(
        "temperature",
        Number(-100, 150, "°? ?C|°"),
        synonyms="temp, temperatur, temperatura, temperature c, temp c, temperature f, temp f",
        example="12.5",
    ),
    Field("event", Text(100), synonyms="event name, events, veranstaltung"),
)


def store_counts(batch: "Batch") -> None:
    _to_celsius(batch)
    times, faces = batch.frame["time"], batch.frame["face"].unique().tolist()
    stored = AudienceCount.objects.filter(face__in=faces, time__range=(times.min(), times.max()))
    save_columns(batch, stored, key=("face", "time", "creative"))
    _touch_if_changed(batch, Face.objects.filter(pk__in=faces))


def store_conditions(batch: "Batch") -> None:
    _to_celsius(batch)
    times = batch.frame["time"]
    save_columns(
        batch, Condition.objects.filter(time__range=(times.min(), times.max())), key=("time", "area")
    )
    _touch_if_changed(batch, Face.objects.screens())


def _to_celsius(batch: "Batch") -> None:
    if "temperature" in batch.columns and re.search(
        r"(?i)(\b|_)f(ahrenheit)?\b", batch.columns["temperature"].header
    ):
        batch.frame = batch.frame.assign(temperature=((batch.frame["temperature"] - 32) / 1.8).round(2))
        batch.note("Converted temperatures from Fahrenheit to Celsius.")


def _touch_if_changed(batch: "Batch", faces: Any) -> None:
    if batch.importing.report.new or batch.importing.report.changed:
        faces.touch()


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
                Integer(),
                True,
                "audience, people, pedestrians, passanten, footfall, visitors, viewers, hourly "
                "counts, counts, "
                "total, traffic, anzahl",
                "412",
            ),
            Field(
                "creative",
                Reference(kind="creatives", creatable=True),
                synonyms="creative code, creative id, ad",
            ),
            *CONDITIONS,
        ),
        store_counts,
        key=("face", "time", "creative"),
        parts_by=("time",),
        export=export_counts,
        description="People counted at each face, hour by hour.",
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
        key=("time", "area"),
        parts_by=("time",),
        export=export_conditions,
        description="Weather forecasts and planned events.",
    )
)
