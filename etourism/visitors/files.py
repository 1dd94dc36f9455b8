import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING, Any

from django.db.models import F

from etourism.catalogue.files import TRIP
from etourism.visitors.models import Click, Visitor
from waypost.core.batches import batched
from waypost.core.models import Installation
from waypost.files.cells import Choice, Integer, Text, Time, words
from waypost.files.exporting import on_days
from waypost.files.registry import Field, Kind, register
from waypost.files.storing import save_columns

if TYPE_CHECKING:
    from waypost.files.batches import Batch


def check_clicks(batch: "Batch") -> None:
    """A row is one click. A sum has no times to learn from."""
    for column in batch.table.columns if batch.table else []:
        is_count = re.fullmatch(r"(\w+ )?(clicks|count|views|visits|hits)", words(column.header))
        if is_count and column.matching(r"^([2-9]|[1-9]\d+)$").any():
            cause = f"Column “{column.header}” looks like a sum, but each row must be one click."
            batch.answer("clicks", cause, {"once": "count each row as one click"})


def store_clicks(batch: "Batch") -> None:
    ids = _save_visitors(batch)
    frame = batch.frame
    batch.frame = frame[["trip", "time"]].assign(visitor=frame["visitor"].map(ids).astype("Int64"))
    stored = Click.objects.filter(time__range=(frame["time"].min(), frame["time"].max()))
    save_columns(batch, stored, key=("time", "visitor", "trip"))
    if batch.importing.report.new:
        for chunk in batched(ids.values()):
            Visitor.objects.filter(pk__in=chunk).update(revision=F("revision") + 1)


def _save_visitors(batch: "Batch") -> dict[str, int]:
    """Each visitor gets the last age and gender given. Gives their ids by key."""
    traits = [name for name in ("age", "gender") if name in batch.frame]
    latest = batch.frame.sort_values("time").groupby("visitor")[["trip", *traits]].last()[traits]
    stored = Visitor.objects.in_bulk(latest.index.tolist(), field_name="key")
    changed = []
    for key, *values in latest.astype(object).where(latest.notna(), None).itertuples():
        visitor = stored.get(key) or stored.setdefault(key, Visitor(key=key))
        for name, value in zip(traits, values, strict=True):
            if value not in (None, getattr(visitor, name)):
                setattr(visitor, name, value)
                changed += [visitor] if visitor.pk else []
    Visitor.objects.bulk_update(changed, ["age", "gender"], batch_size=200)
    Visitor.objects.bulk_create([each for each in stored.values() if each.pk is None], batch_size=500)
    return {key: visitor.pk for key, visitor in stored.items()}


def export_clicks(first: date | None, last: date | None) -> Iterator[Sequence[Any]]:
    zone = Installation.current().zone
    clicks = Click.objects.filter(on_days("time", first, last, zone)).order_by("time", "pk")
    rows = clicks.values_list("visitor__key", "trip__code", "time", "visitor__age", "visitor__gender")
    for visitor, trip, time, *traits in rows.iterator():
        yield visitor, trip, time.astimezone(zone), *traits


register(
    Kind(
        "clicks",
        Click,
        (
            Field(
                "visitor",
                Text(100),
                True,
                "visitor id, user id, user, customer id, session id, session",
                "v-204",
            ),
            TRIP,
            Field(
                "time",
                Time(),
                True,
                "timestamp, clicked at, click time, date time, start time, date, ts, * utc, * gmt",
                "2026-03-31 14:05",
            ),
            Field("age", Integer(0, 120), example="34"),
            Field(
                "gender",
                Choice(
                    Visitor.Gender, female="f, w, woman", male="m, man", other="o, d, x, diverse, non-binary"
                ),
                synonyms="sex",
                example="female",
            ),
        ),
        store_clicks,
        check=check_clicks,
        key=("visitor", "trip", "time"),
        parts_by=("time",),
        export=export_clicks,
        description="Which visitor opened which trip, and when.",
        api_area="trips",
    )
)
