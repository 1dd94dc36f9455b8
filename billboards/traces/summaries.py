"""What is worked out once from the traces: the sample behind reach, and vehicles' interests."""

import zlib
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import numpy as np
import safetensors.numpy
from django.db import transaction
from django.db.models import Count, Max, Min, Sum

from billboards.inventory.models import Face
from billboards.traces.models import Place, Preference, TraceFile, TrafficSample
from billboards.traces.sights import SIGHT_FIELDS, sights_of
from waypost.learning.switching.episodes import local_time
from waypost.learning.switching.sites import Sights
from waypost.learning.switching.traffic import SLICE_SECONDS, Grid

if TYPE_CHECKING:
    from billboards.traces.recent import Recording

FORMAT_VERSION = 2
DAY_SECONDS = 86_400


def sources_mark() -> str:
    """Changes with the traces, the places and the faces' area. Empty with nothing to summarise."""
    traces = TraceFile.objects.aggregate(Count("pk"), Max("pk"))
    if not traces["pk__count"] or not (grid := _faces_grid()):
        return ""
    places = Place.objects.aggregate(Count("pk"), Max("pk"), Sum("latitude"))
    return str([FORMAT_VERSION, *traces.values(), *(round(each or 0, 5) for each in places.values()), grid])


def _sights() -> Sights:
    return Sights(np.unique(sights_of(Face.objects.mapped().only(*SIGHT_FIELDS)).keys))


def _sample_mark() -> str:
    """Also changes when a face is added, moved or turned."""
    return (mark := sources_mark()) and f"{mark} {zlib.crc32(_sights().keys.tobytes()):08x}"


def is_stale() -> bool:
    return _sample_mark() != (TrafficSample.objects.values_list("mark", flat=True).first() or "")


def summarise() -> None:
    """Do nothing if the summaries are current."""
    from billboards.traces.recent import load_recent

    if not is_stale():
        return
    mark, grid = _sample_mark(), _faces_grid()
    zones = Face.objects.mapped().values_list("timezone", flat=True)
    recording = load_recent(grid, ZoneInfo(zones[0])) if grid and mark else None
    sample = _sample(recording) if recording else TrafficSample(days=0, vehicles=0)
    inferred = _inferred_preferences(recording) if recording else []
    with transaction.atomic():
        TrafficSample.objects.all().delete()
        sample.mark = mark
        sample.save()
        Preference.objects.filter(is_inferred=True).delete()
        # What a vehicle is known to like is not watered down by guesses.
        known = set(Preference.objects.values_list("vehicle", flat=True))
        Preference.objects.bulk_create(
            [each for each in inferred if each.vehicle not in known], ignore_conflicts=True
        )


def _faces_grid() -> Grid | None:
    south, north, west, east = (
        Face.objects.mapped()
        .aggregate(Min("latitude"), Max("latitude"), Min("longitude"), Max("longitude"))
        .values()
    )
    return None if south is None else Grid.around([south, north], [west, east])


def _day_times(recording: "Recording", every: int) -> list[np.ndarray]:
    return [local_time(day, 0, recording.zone) + np.arange(0, DAY_SECONDS, every) for day in recording.days]


def _sample(recording: "Recording") -> TrafficSample:
    """A vehicle that stays in sight from one slice to the next has passed once."""
    traffic, sights, found = recording.traffic, _sights(), []
    for starts in _day_times(recording, SLICE_SECONDS):
        seen = sights.passes(traffic, np.append(starts[0] - SLICE_SECONDS, starts))
        rows, sight = (seen[traffic.vehicles :] > seen[: -traffic.vehicles]).nonzero()
        found.append(sight.astype(np.int64) * traffic.vehicles + rows % traffic.vehicles)
    pairs, counts = np.unique(np.concatenate(found), return_counts=True)
    sight, vehicle = np.divmod(pairs, traffic.vehicles)
    table = {
        "sights": sights.keys,
        "days": np.array([day.toordinal() for day in recording.days]),
        "sight": sights.keys[sight],
        "vehicle": vehicle.astype(np.int32),
        "passes": counts.astype(np.int32),
    }
    content = safetensors.numpy.save(table)
    return TrafficSample(days=len(recording.days), vehicles=traffic.vehicles, passes=content)


def _inferred_preferences(recording: "Recording") -> list[Preference]:
    from waypost.learning.switching.stops import find_stops, infer_interests

    if not (places := list(Place.objects.values_list("category", "latitude", "longitude"))):
        return []
    names, latitudes, longitudes = zip(*places, strict=True)
    categories, category_of = np.unique([name.lower() for name in names], return_inverse=True)
    by_day = [find_stops(recording.traffic, times) for times in _day_times(recording, 60)]
    vehicle, stops = map(np.concatenate, zip(*by_day, strict=True))
    pairs = infer_interests(
        vehicle, stops, recording.traffic.grid.project(latitudes, longitudes), category_of
    )
    return [
        Preference(vehicle=int(recording.keys[each]), attribute=str(categories[category]), is_inferred=True)
        for each, category in pairs
    ]
