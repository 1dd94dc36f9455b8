"""One slice for 1,000 screens and 10,000 vehicles, from stored positions to stored decisions."""

import os
import tempfile
import time
from dataclasses import asdict
from datetime import datetime, timedelta
from multiprocessing import get_context
from statistics import median
from unittest.mock import patch

import django
import numpy as np

from benchmarks.switching.city import GRID, LARGE, ZONE, City
from waypost.learning.results import Backtest, Trained
from waypost.learning.switching.actor_training import train_actor
from waypost.learning.switching.predictor_training import Settings, fit_predictor
from waypost.learning.switching.serving import Roster, pack
from waypost.learning.switching.sites import Sights
from waypost.learning.switching.traffic import SLICE_SECONDS

SCREENS, VEHICLES, CREATIVES, ATTRIBUTES, CATEGORIES = 1000, 10_000, 50, 20, 12
FLEXIBLE_A_SCREEN, FIXED_A_SCREEN = 3, 1
SLICES, LEAD = 3, timedelta(minutes=1)


def measure(city: City) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(WAYPOST_DATA=folder, DJANGO_SETTINGS_MODULE="waypost.project.settings")
        for name in ("DATABASE_URL", "REDIS_URL", "WAYPOST_STORAGE"):
            os.environ.pop(name, None)
        django.setup()
        from billboards.switching.deciding import prepare_next_slice
        from waypost.operations.upgrades import bring_up_to_date

        bring_up_to_date()
        first = datetime.now(ZONE).replace(hour=12, minute=0, second=0, microsecond=0) + timedelta(days=1)
        sights = _sights(city)
        _store_model(city, sights)
        _sell_screens(sights, first)
        began = time.process_time()
        prepare_next_slice(first - timedelta(minutes=3))
        preparing, seconds = time.process_time() - began, []
        *starts, last = (first + timedelta(seconds=number * SLICE_SECONDS) for number in range(SLICES + 1))
        for start in starts:
            _post_positions(city, start - LEAD)
            spent, switched = _timed_slice(start)
            seconds.append(spent)
        _post_positions(city, last - LEAD)
        with get_context("spawn").Pool(1, initializer=django.setup) as new_worker:
            in_new_worker, _ = new_worker.apply(_timed_slice, [last])
    return {
        "slice_seconds": median(seconds),
        "new_worker_slice_seconds": in_new_worker,
        "preparing_seconds": preparing,
        "screens_switched": switched,
    }


def _timed_slice(start: datetime) -> tuple[float, int]:
    """Also gives how many screens it switched."""
    from billboards.switching.deciding import decide_slice, put_on_air

    with patch("django.utils.timezone.now", return_value=start - LEAD):
        began = time.process_time()
        decision = decide_slice(start)
        assert decision and decision.record.has_feed and put_on_air(decision)
        return time.process_time() - began, len(decision.switches)


def _sights(city: City) -> Sights:
    """Scattered over the busiest cells."""
    random = np.random.default_rng(0)
    centres = GRID.centres(random.choice(city.predictor.sites, SCREENS))
    return Sights.of(*GRID.coordinates(centres + random.uniform(-250, 250, (SCREENS, 2)) @ [1, 1j]))


def _store_model(city: City, sights: Sights) -> None:
    from waypost.jobs import model_files
    from waypost.jobs.models import ModelVersion

    scenario, nobody = city.scenario(LARGE, 0), np.zeros(0, int)
    *_, (weights, _) = train_actor(scenario.part_of(city.training[:2]), scenario.market, rounds=2)
    # Its skill does not change its speed, so one day teaches it enough.
    predictor, _ = fit_predictor(city.traffic, city.split.ticks[:2880], sights, Settings(steps=200))
    arrays = pack(Roster(nobody, nobody, nobody), predictor, np.zeros((24, SCREENS, 0)), weights)
    trained = Trained(arrays, {"grid": asdict(GRID), "timezone": ZONE.key}, Backtest({}, ""))
    file, checksum = model_files.write("switching", trained)
    ModelVersion.objects.create(
        learner="switching", variant="default", file=file, checksum=checksum, backtest={}, is_live=True
    )


def _sell_screens(sights: Sights, first: datetime) -> None:
    from billboards.creatives.models import Creative
    from billboards.inventory.models import Face
    from billboards.occupancy.booking import occupy
    from billboards.occupancy.models import Flight, Reservation
    from billboards.switching.models import Network
    from billboards.traces.models import Preference, vehicle_key

    random = np.random.default_rng(0)

    def attributes() -> list[str]:
        return [f"interest {each}" for each in random.choice(ATTRIBUTES, 5, replace=False)]

    points = zip(*sights.coordinates, strict=True)
    faces = Face.objects.bulk_create(
        Face(
            code=f"S{number}",
            kind="digital",
            slots=6,
            latitude=latitude,
            longitude=longitude,
            timezone=ZONE.key,
        )
        for number, (latitude, longitude) in enumerate(points)
    )
    Network.objects.create(name="All").faces.set(faces)
    creatives = Creative.objects.bulk_create(
        Creative(
            code=f"C{number}", status="approved", file="a.png", attributes=attributes(), profit=1 + number % 3
        )
        for number in range(CREATIVES)
    )
    flights, shown = [], []
    for face in faces:
        for place, ad in enumerate(
            random.choice(CREATIVES, FLEXIBLE_A_SCREEN + FIXED_A_SCREEN, replace=False)
        ):
            reservation = Reservation(
                face=face, kind="contract", start=first.date(), end=first.date(), slots=1
            )
            terms = {"owner": str(ad), "campaign": str(ad), "category": str(ad % CATEGORIES)}
            flights.append(Flight(reservation=reservation, is_flexible=place < FLEXIBLE_A_SCREEN, **terms))
            shown.append(creatives[ad])
    occupy([flight.reservation for flight in flights])
    Flight.creatives.through.objects.bulk_create(
        Flight.creatives.through(flight_id=flight.pk, creative_id=creative.pk)
        for flight, creative in zip(Flight.objects.bulk_create(flights), shown, strict=True)
    )
    keys = (vehicle_key(str(vehicle)) for vehicle in range(VEHICLES))
    Preference.objects.bulk_create(
        Preference(vehicle=key, attribute=each) for key in keys for each in attributes()
    )


def _post_positions(city: City, now: datetime) -> None:
    """Twelve minutes of each vehicle: the recorded ones at many different moments, moved to now."""
    from billboards.traces.positions import MOST_ROWS, record_positions

    ago = np.arange(0, 720, 60)
    moments = np.concatenate([start + np.arange(900, 10_800, 900) for start in city.split.test])
    trails = city.traffic.points_at((moments[:, None] - ago).ravel()).reshape(-1, len(ago))
    trails = np.resize(trails[~np.isnan(trails).any(axis=1)], (VEHICLES, len(ago)))
    rows = [
        {
            "vehicle": vehicle,
            "time": int(now.timestamp() - seconds),
            "latitude": latitude,
            "longitude": longitude,
        }
        for vehicle, trail in enumerate(trails)
        for seconds, latitude, longitude in zip(ago, *GRID.coordinates(trail), strict=True)
    ]
    with patch("django.utils.timezone.now", return_value=now):
        for first in range(0, len(rows), MOST_ROWS):
            record_positions("Cabs", rows[first : first + MOST_ROWS])
