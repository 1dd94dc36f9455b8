"""The fixed scenario: San Francisco's cabs on a 27 by 25 grid, training on the first 70% of the days."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from billboards.traces.formats import read_cabspotting
from waypost.errors import Refusal
from waypost.files.reading.archives import members
from waypost.learning.switching.episodes import Split, build_episodes
from waypost.learning.switching.game import Episode, Market
from waypost.learning.switching.predictor import Predictor
from waypost.learning.switching.predictor_training import fit_predictor
from waypost.learning.switching.sites import Cells
from waypost.learning.switching.traffic import Grid, Traffic

GRID = Grid(south=37.70, west=-122.52, rows=25, columns=27)
ZONE = ZoneInfo("America/Los_Angeles")
BUSIEST_CELLS = 150
SEEDS = (0, 1, 2)


@dataclass(frozen=True)
class Size:
    boards: int
    among_busiest: int
    products: int
    vehicles: int | None


SMALL, LARGE = Size(10, 100, 5, 150), Size(50, 150, 10, None)


@dataclass(frozen=True)
class Scenario:
    boards: np.ndarray
    vehicles: np.ndarray
    market: Market
    quota_weights: np.ndarray

    def part_of(self, episodes: list[Episode]) -> list[Episode]:
        return [episode.only(self.boards, self.vehicles) for episode in episodes]


@dataclass(frozen=True)
class City:
    """The episodes have a board in each of the busiest cells. One predictor serves every seed."""

    traffic: Traffic
    split: Split
    predictor: Predictor
    training: list[Episode]
    test: list[Episode]

    def scenario(self, size: Size, seed: int) -> Scenario:
        random = np.random.default_rng(seed)
        boards = random.permutation(min(size.among_busiest, len(self.predictor.sites)))[: size.boards]
        vehicles = random.permutation(self.traffic.vehicles)[: size.vehicles]
        market = Market.generate(random, len(vehicles), size.products)
        return Scenario(boards, vehicles, market, random.uniform(1, 5, size.products))


def load_city(data: Path | None) -> City:
    fixes = _cabs(data) if data else _generated()
    vehicle, names = pd.factorize(fixes["vehicle"], sort=True)
    times = fixes["time"].dt.as_unit("s").astype(np.int64).to_numpy()
    traffic = Traffic(GRID, vehicle, times, GRID.project(fixes["latitude"], fixes["longitude"]), len(names))
    days = sorted({hour.astimezone(ZONE).date() for hour in fixes["time"].dt.floor("h").unique()})
    split = Split.of(traffic, Cells(np.arange(GRID.rows * GRID.columns)), days, ZONE)

    paths = traffic.cells_at(split.ticks)
    entries = np.bincount(paths[(np.diff(paths, prepend=-1) != 0) & (paths >= 0)])
    cells = Cells(np.argsort(-entries, kind="stable")[: min(BUSIEST_CELLS, np.count_nonzero(entries))])
    predictor, _ = fit_predictor(traffic, split.ticks, cells)
    training, test = (
        build_episodes(traffic, starts, cells, predictor) for starts in (split.training, split.test)
    )
    return City(traffic, split, predictor, training, test)


def _cabs(data: Path) -> pd.DataFrame:
    frames: list[pd.DataFrame] = []
    for path in sorted((data / "trajectories").rglob("*")):
        if path.is_file():
            with path.open("rb") as file:
                for member in members(path.name, file):
                    frames += read_cabspotting(member) or []
    if not frames:
        raise Refusal(f"{data / 'trajectories'} holds no cabspotting files.")
    return pd.concat(frames).dropna()


def _generated() -> pd.DataFrame:
    from waypost.demo.journeys import fixes_on

    return pd.concat(fixes_on(date(2000, 1, 1) + timedelta(days=day)) for day in range(10))
