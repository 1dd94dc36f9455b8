"""A plan's reach and frequency among the tracked vehicles: totals only, and none for very few vehicles."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np
import safetensors.numpy
from django.template.defaultfilters import pluralize

from billboards.inventory.models import Face
from billboards.traces.models import TrafficSample
from billboards.traces.sights import sights_of

FEWEST_VEHICLES = 20
NORMAL_95 = 1.96


@dataclass(frozen=True)
class Reach:
    tracked: int
    reached: int
    """Vehicles that passed within sight of at least one of the faces."""
    frequency: float
    """Passes a day for each of those."""
    frequency_margin: float
    days: list[date]

    @property
    def percent(self) -> float:
        return 100 * self.reached / self.tracked

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, in percent. Unlike the normal one, it has a width when all of a sample were reached."""
        middle = self.reached + NORMAL_95**2 / 2
        half = NORMAL_95 * (self.reached * (1 - self.percent / 100) + NORMAL_95**2 / 4) ** 0.5
        scale = 100 / (self.tracked + NORMAL_95**2)
        return (middle - half) * scale, (middle + half) * scale

    def __str__(self) -> str:
        """It is a sample and not the whole audience, so its figures are never shown without saying which."""
        first, last = (f"{day.day} {day:%B %Y}" for day in (self.days[0], self.days[-1]))
        when = first if first == last else f"{first} to {last}"
        low, high = self.interval
        return (
            f"In a sample of {self.tracked:,} tracked vehicles over {len(self.days)} "
            f"day{pluralize(self.days)} ({when}), {self.percent:.0f}% passed within sight of these faces "
            f"(95% interval {low:.0f}% to {high:.0f}%), each {self.frequency:.1f} ± "
            f"{self.frequency_margin:.1f} times a day. Other traffic may differ."
        )


def reach_and_frequency(faces: Iterable[Face]) -> Reach | None:
    """None without traces, or where so few vehicles pass that the totals could point to one."""
    keys = sights_of(face for face in faces if None not in (face.latitude, face.longitude)).keys
    sample = TrafficSample.objects.filter(vehicles__gte=FEWEST_VEHICLES).defer("passes").first()
    if not len(keys) or sample is None:
        return None
    table = _passes(sample.pk, sample.mark)
    # A face that is new, moved or turned waits for the next summary. Leaving it out would understate.
    if not np.isin(keys, table.get("sights", [])).all():
        return None
    spans = np.searchsorted(table["sight"], [keys, keys + 1]).T
    rows = np.concatenate([np.arange(first, stop) for first, stop in spans])
    passes = np.bincount(table["vehicle"][rows], table["passes"][rows])
    if len(daily := passes[passes > 0] / sample.days) < FEWEST_VEHICLES:
        return None
    margin = NORMAL_95 * daily.std(ddof=1) / len(daily) ** 0.5
    days = list(map(date.fromordinal, table["days"].tolist()))
    return Reach(sample.vehicles, len(daily), float(daily.mean()), float(margin), days)


@lru_cache(maxsize=1)
def _passes(sample_id: int, mark: str) -> dict[str, np.ndarray]:
    """Empty if the sample has just been replaced."""
    content = TrafficSample.objects.filter(pk=sample_id).values_list("passes", flat=True).first()
    return safetensors.numpy.load(bytes(content)) if content else {}
