"""The load held: screens that poll and report, beside travellers and advertisers, on the real servers."""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.load import back_office, servers, traffic
from benchmarks.load.clients import Crowd
from benchmarks.web.processes import call_on

SECONDS = 30
SCREENS, POSTGRES_SCREENS, POSTGRES_PROCESSES = 1000, 3000, 2


def run(data: Path | None) -> dict[str, float]:
    """On the demo's data. `DATABASE_URL`, if set, must name an empty database."""
    with tempfile.TemporaryDirectory() as folder:
        call_on(Path(folder), "web.installations.fill", 1)
        return measure(Path(folder))


def measure(folder: Path, seconds: int = SECONDS, processes: int | None = None) -> dict[str, float]:
    """On a filled data folder, to which it adds players, plays and visits.

    With `DATABASE_URL` the folder's rows are first moved there, and two web processes serve, not one.
    """
    site, postgres = servers.Site(folder), os.environ.get("DATABASE_URL", "")
    call = partial(call_on, folder, database_url=postgres)
    if postgres:
        site.run("move_to_postgres")
    screens = POSTGRES_SCREENS if postgres else SCREENS
    cast = call("load.preparing.prepare", screens)
    processes = processes or (POSTGRES_PROCESSES if postgres else 1)
    figures = {"screens": float(screens), "web_processes": float(processes)}
    with site.serving(processes) as (port, web), site.started("worker", "--queue=routine") as worker:
        crowd = Crowd(port, **cast)

        def hold(phase: str, **process_trees: int) -> None:
            print(f"{phase.capitalize()}, for {seconds} s", file=sys.stderr)
            with servers.Memory(process_trees) as memory:
                held = traffic.hold(crowd, seconds)
            held |= memory.figures()
            print(", ".join(f"{name} {value:.1f}" for name, value in held.items()), file=sys.stderr)
            figures.update({f"{phase}_{name}": value for name, value in held.items()})

        call("load.preparing.wait_for_routine_jobs")
        traffic.warm_up(crowd)
        hold("idle", web=web, worker=worker)
        call("load.preparing.queue_training")
        with site.started("worker", "--queue=training") as trainer:
            servers.wait_for_a_child(trainer)
            hold("training", web=web, worker=worker, trainer=trainer)
            if not call("load.preparing.is_training"):
                raise RuntimeError("Training ended before the load did. Use more data, or fewer seconds.")
        office = call("load.preparing.prepare_back_office", back_office.PLAN_LINES)
        crowd.screens = SCREENS  # beside this work, the same number on both databases
        with back_office.busy(site, port, folder, **office):
            hold("busy", web=web, worker=worker)
    return figures
