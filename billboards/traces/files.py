from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from functools import partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

from django.core.files.storage import default_storage

from billboards.traces.formats import read_cabspotting, read_geolife, read_rome
from billboards.traces.models import Place, Preference, TraceFile, exported_name, vehicle_keys
from waypost.files.cells import Code, Flag, Tags, Text, Time
from waypost.files.registry import Field, Kind, coordinates, register
from waypost.files.storing import save_columns
from waypost.jobs.queue import enqueue

if TYPE_CHECKING:
    import pandas as pd

    from waypost.files.batches import Batch, Importing

VEHICLE = Field(
    "vehicle",
    Code(),
    True,
    "vehicle id, taxi, taxi id, cab, car, device, device id, driver, user, id",
    "cab-17",
)
ATTRIBUTE_LENGTH = 100
PREFERENCE_COLUMNS = ("vehicle", "attribute", "is_inferred")


def spool_traces(batches: "Iterator[Batch]", importing: "Importing") -> Callable[[], None]:
    from billboards.traces.storage import write_traces

    sources: dict[str, None] = {}

    def frames() -> "Iterator[pd.DataFrame]":
        for batch in batches:
            sources[PurePosixPath(batch.file).name] = None
            yield batch.frame

    traces = write_traces(frames())
    if traces is None:
        return lambda: None
    discard = partial(default_storage.delete, str(traces.file.name))
    importing.unless_saved(discard)
    more = f" and {len(sources) - 1:,} more files" if len(sources) > 1 else ""
    traces.name = (next(iter(sources))[:150] or "The API") + more

    def record() -> None:
        if TraceFile.objects.filter(checksum=traces.checksum).exists():
            importing.report.unchanged += traces.fixes
            discard()
            return
        traces.save()
        importing.report.new += traces.fixes
        importing.report.note(f"{traces.vehicles:,} vehicles, whose ids are stored only as keyed hashes.")
        enqueue("summarise_traces")

    return record


def store_places(batch: "Batch") -> None:
    save_columns(batch, Place.objects.all(), ("category", "latitude", "longitude"))


def export_places(first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    return Place.objects.order_by("pk").values_list("category", "latitude", "longitude").iterator()


def store_preferences(batch: "Batch") -> None:
    too_long = batch.frame["attribute"].map(lambda tags: any(len(tag) > ATTRIBUTE_LENGTH for tag in tags))
    batch.reject_where(too_long, "attribute", f"expected at most {ATTRIBUTE_LENGTH} characters each")
    batch.drop_rejected()
    frame = batch.frame
    flags = frame["inferred"].fillna(False).tolist() if "inferred" in frame else [False] * len(frame)
    rows = zip(vehicle_keys(frame["vehicle"]).tolist(), frame["attribute"], flags, strict=True)
    given: dict[tuple[int, str], bool] = {}
    for key, tags, is_inferred in rows:
        for tag in tags:
            given[key, tag.lower()] = is_inferred and given.get((key, tag.lower()), True)
    stored = {
        (key, tag): is_inferred
        for key, tag, is_inferred in Preference.objects.values_list(*PREFERENCE_COLUMNS)
    }
    new = given.keys() - stored.keys()
    # A guess can become known, but what is known never becomes a guess.
    confirmed = {pair for pair, is_inferred in given.items() if stored.get(pair) and not is_inferred}
    Preference.objects.bulk_create(
        [
            Preference(vehicle=key, attribute=tag, is_inferred=given[key, tag])
            for key, tag in sorted(new | confirmed)
        ],
        update_conflicts=True,
        unique_fields=["vehicle", "attribute"],
        update_fields=["is_inferred"],
    )
    batch.count(new=len(new), changed=len(confirmed), unchanged=len(given) - len(new) - len(confirmed))


def export_preferences(first: date | None, last: date | None) -> Iterable[Sequence[Any]]:
    stored = Preference.objects.order_by("vehicle", "attribute").values_list(*PREFERENCE_COLUMNS)
    return ((exported_name(key), *rest) for key, *rest in stored.iterator())


register(
    Kind(
        "trajectories",
        TraceFile,
        fields=(
            VEHICLE,
            Field(
                "time",
                Time(),
                True,
                "timestamp, datetime, date time, unixtime, * time, * utc, * gmt",
                "2026-03-31 14:00:30",
            ),
            *coordinates(required=True),
            Field("occupied", Flag(), synonyms="occupancy, fare, hired", example="no"),
        ),
        spool=spool_traces,
        readers=(read_cabspotting, read_rome, read_geolife),
        description="Vehicles' recorded positions. Cabspotting, Rome and GeoLife files are recognised.",
        api_area="positions",
    )
)
register(
    Kind(
        "places",
        Place,
        fields=(
            Field("category", Text(100), True, "type, kind, amenity, poi cat, * category", "Coffee"),
            *coordinates(required=True),
        ),
        key=("category", "latitude", "longitude"),
        store=store_places,
        export=export_places,
        description="Shops and venues. A vehicle's interests are inferred from those that it stops at.",
        api_area="positions",
    )
)
register(
    Kind(
        "preferences",
        Preference,
        fields=(
            VEHICLE,
            Field("attribute", Tags(), True, "attributes, interest, preference, category", "coffee"),
            Field("inferred", Flag(), example="no"),
        ),
        store=store_preferences,
        export=export_preferences,
        description="Vehicles' interests. They count as known unless marked as inferred.",
        api_area="positions",
    )
)
