"""A week's schedule for 1,000 screens and 200 campaigns, beside its linear bound.

It runs in a process and a database of its own, so that the peak memory is the scheduler's.
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import django


def measure(data: Path | None) -> dict[str, float]:
    """No public file holds screens with their bookings, so the network is simulated whatever `data` is."""
    command = [sys.executable, "-m", "benchmarks.audience.scheduling"]
    return json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2]))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="waypost.project.settings",
            WAYPOST_DATA=folder,
            DATABASE_URL="",
            REDIS_URL="",
        )
        # Training has a process of its own, as it has in the worker.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pool.submit(_set_up).result()
        django.setup()
        from benchmarks.audience.network import schedule_network

        print(json.dumps(schedule_network()))


def _set_up() -> None:
    django.setup()
    from benchmarks.audience.network import set_up
    from waypost.operations.upgrades import bring_up_to_date

    bring_up_to_date()
    set_up()


if __name__ == "__main__":
    main()
