"""The generated installations that are timed: the demo's, multiples of it, and a large operator's."""

import sys
import time
from collections.abc import Mapping

from django.db import connection

from billboards.delivery.models import Play
from waypost.core.models import Installation
from waypost.demo import build
from waypost.demo.context import Demo
from waypost.demo.logins import ensure_logins
from waypost.jobs.queue import enqueue

# The least multiples of the demo that give 5,000 faces, 1,000 screens, 50,000 contracts and 10,000 trips.
LARGE_SCALE, LARGE_TRIP_SCALE, LARGE_PLAYS = 34, 100, 10_000_000
LARGE_TRAVELLER_SCALE = 10


def fill(scale: int) -> None:
    """The demo's data, so many times over."""
    build.seed(scale)
    _add_history(scale, {})


def fill_large() -> None:
    with connection.cursor() as cursor:  # for this connection only: millions of rows go into indexes
        cursor.execute("PRAGMA cache_size=-1500000")
    build.seed(LARGE_SCALE, trips=LARGE_TRIP_SCALE)
    _add_history(LARGE_SCALE, {"trips": LARGE_TRAVELLER_SCALE})
    _repeat_plays()


def _add_history(scale: int, other_scales: Mapping[str, int]) -> None:
    ensure_logins()
    for name, step in build.steps("seed_history").items():
        started, its_scale = time.perf_counter(), other_scales.get(name, scale)
        step(Demo(Installation.current().today(), its_scale))
        print(f"Generated {name} at {its_scale}x in {time.perf_counter() - started:.1f} s", file=sys.stderr)
    enqueue("prune_jobs")  # so that the bare view has a row to read and write


def _repeat_plays() -> None:
    """The demo keeps an hour of single plays. Copy it into the hours before, which the roll-ups count."""
    table, newest, hour = Play._meta.db_table, Play.objects.latest("pk").pk, Play.objects.count()
    with connection.cursor() as cursor:
        for hours_back in range(1, LARGE_PLAYS // hour + 1):
            cursor.execute(
                f"INSERT INTO {table} (face_id, start, creative_id, flight_id, seconds, source, stored_at) "
                "SELECT face_id, datetime(start, %s), creative_id, flight_id, seconds, source, stored_at "
                f"FROM {table} WHERE id <= %s",
                [f"-{hours_back} hours", newest],
            )
