"""A short road with screens along it, and vehicles that drive up and down."""

from dataclasses import asdict
from datetime import UTC, datetime
from functools import cache

import numpy as np
import pandas as pd

from billboards.switching.models import Network
from billboards.traces.models import vehicle_keys
from billboards.traces.storage import write_traces
from tests.factories import make_screen
from waypost.jobs import model_files
from waypost.jobs.models import ModelVersion
from waypost.learning.results import Backtest, Trained
from waypost.learning.switching.actor import FEATURES
from waypost.learning.switching.actor_training import PairNetwork
from waypost.learning.switching.predictor_training import Settings, fit_predictor
from waypost.learning.switching.serving import Roster, pack
from waypost.learning.switching.sites import Sights
from waypost.learning.switching.traffic import Grid, Traffic

LATITUDE, WEST, LENGTH = 37.752, -122.45, 0.08
MORNING = int(datetime(2025, 3, 3, 7, tzinfo=UTC).timestamp())


def road_screens(count=3, **fields):
    spots = np.linspace(0.2, 0.8, count)
    return [make_screen(latitude=LATITUDE, longitude=WEST + LENGTH * spot, **fields) for spot in spots]


def road_fixes(start, end, vehicles=24):
    vehicle, time = np.mgrid[:vehicles, start:end:60].reshape(2, -1)
    along = np.abs((time / (900 + 20 * vehicle) + vehicle / 7) % 2 - 1)
    return pd.DataFrame(
        {
            "vehicle": [f"cab-{each}" for each in vehicle],
            "time": pd.to_datetime(time, unit="s", utc=True),
            "latitude": LATITUDE,
            "longitude": WEST + LENGTH * along,
        }
    )


def store_road_traces(hours=9, vehicles=24):
    write_traces([road_fixes(MORNING, MORNING + 3600 * hours - 60, vehicles)]).save()


@cache
def _road_model():
    """A predictor that has learned the road, and an actor that bids the expected gain."""
    fixes, grid = road_fixes(MORNING, MORNING + 3 * 3600), Grid.around([LATITUDE], [WEST, WEST + LENGTH])
    vehicle, names = pd.factorize(fixes["vehicle"])
    points, times = (
        grid.project(fixes["latitude"], fixes["longitude"]),
        fixes["time"].dt.as_unit("s").astype(int),
    )
    traffic = Traffic(grid, vehicle, times.to_numpy(), points, len(names))
    spots = np.concatenate([np.linspace(0.2, 0.8, count) for count in (1, 2, 3, 14)])
    sites = np.unique(Sights.of(LATITUDE, WEST + LENGTH * spots).keys)
    settings = Settings(width=16, hidden=16, batch=256, steps=150)
    predictor, _ = fit_predictor(traffic, np.arange(MORNING, times.max(), 30), Sights(sites), settings)
    actor = {name: each.numpy() for name, each in PairNetwork(len(FEATURES), 1).state_dict().items()}
    actor["direct.weight"][0, 0] = 1
    usual = np.full((24, len(sites), len(names)), 0.3, np.float16)
    arrays = pack(Roster(vehicle_keys(names), sites, sites), predictor, usual, actor)
    return Trained(arrays, {"grid": asdict(grid), "timezone": "UTC"}, Backtest({}, ""))


def serve_road_model():
    file, checksum = model_files.write("switching", _road_model())
    ModelVersion.objects.create(
        learner="switching", variant="default", file=file, checksum=checksum, backtest={}, is_live=True
    )


def make_network(faces, **fields):
    network = Network.objects.create(name="The road", **fields)
    network.faces.set(faces)
    return network
