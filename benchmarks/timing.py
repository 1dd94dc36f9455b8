"""The benchmarks' one stopwatch."""

import os
import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple


class Seconds(NamedTuple):
    wall: float
    cpu: float
    """With that of any process that the work started and waited for."""


def timed(work: Callable[[], object], repeats: int = 1, pick: Callable[..., float] = median) -> Seconds:
    """Of several runs, `pick` chooses each figure."""
    walls, cpus = [], []
    for _ in range(repeats):
        began = _clocks()
        work()
        ended = _clocks()
        walls.append(ended.wall - began.wall)
        cpus.append(ended.cpu - began.cpu)
    return Seconds(pick(walls), pick(cpus))


def _clocks() -> Seconds:
    used = os.times()
    return Seconds(time.perf_counter(), time.process_time() + used.children_user + used.children_system)
