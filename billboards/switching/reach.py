"""A plan's reach and frequency among the tracked vehicles: totals only, and none for very few vehicles."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import safetensors.numpy

from billboards.inventory.models import Face
from billboards.traces.models import TrafficSample
from waypost.learning.switching.traffic import Grid

FEWEST_VEHICLES = 20


@dataclass(frozen=True)
class Reach:
    """A sample, not the whole audience: say so wherever it is shown."""

    tracked: int
    reached: int
    """Vehicles that passed at least one of the faces."""
    frequency: float
    """Passes for each of those, over all the days."""
    days: int

    @property
    def percent(self) -> float:
        return 100 * self.reached / self.tracked


def reach_and_frequency(faces: Iterable[Face]) -> Reach | None:
    """None without traces, or where so few vehicles pass that the totals could point to one."""
    points = [
        (face.latitude, face.longitude) for face in faces if None not in (face.latitude, face.longitude)
    ]
    sample = TrafficSample.objects.filter(vehicles__gte=FEWEST_VEHICLES).defer("passes").first()
    if not points or sample is None or not (table := _passes(sample.pk, sample.mark)):
        return None
    grid = Grid(**sample.grid)
    cells = grid.cells(grid.project(*np.array(points).T))
    spans = np.searchsorted(table["cell"], [cells, cells + 1]).T
    rows = np.concatenate([np.arange(first, stop) for first, stop in spans])
    reached = len(np.unique(table["vehicle"][rows]))
    if reached < FEWEST_VEHICLES:
        return None
    return Reach(sample.vehicles, reached, float(table["passes"][rows].sum() / reached), sample.days)


@lru_cache(maxsize=1)
def _passes(sample_id: int, mark: str) -> dict[str, np.ndarray]:
    """Empty if the sample has just been replaced."""
    content = TrafficSample.objects.filter(pk=sample_id).values_list("passes", flat=True).first()
    return safetensors.numpy.load(bytes(content)) if content else {}
