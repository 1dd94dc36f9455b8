import sys
import time

from waypost.core.models import Installation
from waypost.jobs.queue import enqueue
from waypost.project.demo import build
from waypost.project.demo.context import Demo
from waypost.project.demo.logins import ensure_logins


def fill(scale: int) -> None:
    """The demo's data, so many times over."""
    enqueue("prune_jobs")  # the row that the bare view reads and writes
    build.seed(scale)
    ensure_logins()
    for name, step in build.steps("seed_history").items():
        started = time.perf_counter()
        step(Demo(Installation.current().today(), scale))
        print(f"Generated {name} at {scale}x in {time.perf_counter() - started:.1f} s", file=sys.stderr)
