"""Live positions: taken from fleets in batches, read each slice, and soon forgotten."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from billboards.traces.models import Fleet, LiveTrail, vehicle_key
from waypost.core.batches import batched
from waypost.core.models import Installation
from waypost.errors import Refusal
from waypost.learning.switching.traffic import OFFLINE_AFTER_SECONDS, TRAIL_SECONDS, Grid, Traffic

FIELDS = ("vehicle", "time", "latitude", "longitude")
MOST_ROWS = 20_000
CLOCK_ERROR_SECONDS = 120
USEFUL_SECONDS = int(TRAIL_SECONDS[-1]) + OFFLINE_AFTER_SECONDS
"""The predictor never looks further back, so older fixes are not kept."""
SECONDS_A_FIX = 10
FIX = np.dtype([("time", "<i8"), ("latitude", "<f4"), ("longitude", "<f4")])


def record_positions(fleet: str, rows: Iterable[Mapping[str, Any]]) -> int:
    """Store a batch, or refuse all of it. Gives how many rows were recent enough to keep.

    A time is a datetime, ISO 8601 text or Unix seconds. Posting a batch again changes nothing.
    """
    if not 0 < len(fleet) <= 100:
        raise Refusal("A fleet's name has 1 to 100 characters.")
    batch, now = list(islice(rows, MOST_ROWS + 1)), timezone.now()
    if len(batch) > MOST_ROWS:
        raise Refusal(f"A batch holds at most {MOST_ROWS:,} positions.")
    oldest = now.timestamp() - USEFUL_SECONDS
    by_name = defaultdict(list)
    for number, row in enumerate(batch, 1):
        try:
            name, fix = _read(row, now)
        except Refusal as fault:
            raise Refusal(f"Position {number}: {fault}") from None
        if fix[0] >= oldest:
            by_name[name].append(fix)
    posted = {vehicle_key(name): fixes for name, fixes in by_name.items()}
    with transaction.atomic():
        # The fleet's row is the lock, so that batches that arrive together do not lose each other's fixes.
        source, _ = Fleet.objects.update_or_create(name=fleet, defaults={"posted_at": now})
        stored: dict[int, bytes | memoryview] = {}
        for keys in batched(posted):
            stored.update(source.trails.filter(vehicle__in=keys).values_list("vehicle", "fixes"))
        LiveTrail.objects.bulk_create(
            [_trail(source, key, stored.get(key, b""), fixes, oldest) for key, fixes in posted.items()],
            update_conflicts=True,
            unique_fields=["fleet", "vehicle"],
            update_fields=["fixes", "expires"],
        )
    return sum(map(len, posted.values()))


def _read(row: Mapping[str, Any], now: datetime) -> tuple[str, tuple[int, float, float]]:
    if not isinstance(row, Mapping) or any(row.get(name) in (None, "") for name in FIELDS):
        raise Refusal("it needs a vehicle, a time, a latitude and a longitude.")
    name = str(row["vehicle"]).strip().casefold()
    if not (0 < len(name) <= 100 and name.isprintable()):
        raise Refusal("a vehicle's id has 1 to 100 printable characters.")
    try:
        latitude, longitude = float(row["latitude"]), float(row["longitude"])
    except (TypeError, ValueError, OverflowError):
        latitude = longitude = math.nan
    if not (abs(latitude) <= 90 and abs(longitude) <= 180):
        raise Refusal("latitude is a number from -90 to 90, and longitude from -180 to 180.")
    try:
        time = _unix_time(row["time"])
    except (TypeError, ValueError, OverflowError):
        raise Refusal("write its time like 2026-03-31T14:00:30Z, or in Unix seconds.") from None
    if time > now.timestamp() + CLOCK_ERROR_SECONDS:
        raise Refusal("its time is in the future. Check the clock and the time zone.")
    return name, (time, latitude, longitude)


def _unix_time(value: Any) -> int:
    if isinstance(value, str) and not value.isdigit():
        value = datetime.fromisoformat(value)
    if isinstance(value, datetime):
        value = (value if value.tzinfo else value.replace(tzinfo=Installation.current().zone)).timestamp()
    return int(value)


def _trail(fleet: Fleet, key: int, stored: bytes | memoryview, posted: list[Any], oldest: float) -> LiveTrail:
    fixes = sorted(fix for fix in (*np.frombuffer(stored, FIX).tolist(), *posted) if fix[0] >= oldest)
    thinned = list({fix[0] // SECONDS_A_FIX: fix for fix in fixes}.values())
    expires = thinned[0][0] + 60 * fleet.keep_minutes
    return LiveTrail(fleet=fleet, vehicle=key, fixes=np.array(thinned, FIX).tobytes(), expires=expires)


def expired_trails() -> QuerySet[LiveTrail]:
    return LiveTrail.objects.filter(expires__lte=timezone.now().timestamp())


class LiveTraffic(NamedTuple):
    traffic: Traffic
    keys: np.ndarray
    feed_ends: np.ndarray
    """For each vehicle, the Unix time of its fleet's newest fix."""


def live_traffic(grid: Grid, now: datetime) -> LiveTraffic:
    """The vehicles with positions that have not expired."""
    rows = list(
        LiveTrail.objects.filter(expires__gt=now.timestamp()).values_list("vehicle", "fleet", "fixes")
    )
    keys, fleets = np.array([row[:2] for row in rows], np.int64).reshape(-1, 2).T
    fixes = np.frombuffer(b"".join(packed for *_, packed in rows), FIX)
    vehicle = np.repeat(np.arange(len(rows)), [len(packed) // FIX.itemsize for *_, packed in rows])
    points = grid.project(fixes["latitude"], fixes["longitude"])
    newest = np.zeros(fleets.max(initial=0) + 1, np.int64)
    np.maximum.at(newest, fleets[vehicle], fixes["time"])
    feed_ends = newest[fleets].clip(max=int(now.timestamp()))  # a vehicle's clock may run fast
    return LiveTraffic(Traffic(grid, vehicle, fixes["time"], points, len(rows)), keys, feed_ends)
