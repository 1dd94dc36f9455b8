"""Pages, players and imports: beside their bare equivalents, and beside themselves on ten times the data."""

import multiprocessing
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any


def run(data: Path | None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        empty, demo, large = (Path(scratch, name) for name in ("empty", "demo", "large"))
        figures = _on(empty, "imports.measure", data)
        _on(demo, "installations.fill", 1)
        _on(large, "installations.fill", 10)
        small_times, large_times = _on(demo, "pages.time_pages"), _on(large, "pages.time_pages")
        figures |= _on(demo, "rates.trip_page") | _on(large, "rates.ad_decision")
    ratios = {path: small_times[path] / large_times[path] for path in small_times.keys() & large_times.keys()}
    for path in sorted(ratios, key=ratios.__getitem__):
        times = f"{small_times[path] * 1000:8.1f} ms {large_times[path] * 1000:8.1f} ms"
        print(f"{ratios[path]:5.2f} {times}  {path}", file=sys.stderr)
    return figures | {
        "worst_page_at_10x": min(ratios.values()),
        "pages_timed": len(ratios),
        "pages_under_half_at_10x": sum(ratio < 0.5 for ratio in ratios.values()),
        "slowest_page_at_10x_ms": max(large_times.values()) * 1000,
    }


def _on(folder: Path, function: str, *arguments: Any) -> Any:
    """Call a function of this package in a fresh process, on the installation in that folder."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_call, folder, function, arguments).result()


def _call(folder: Path, function: str, arguments: tuple[Any, ...]) -> Any:
    import django

    for name in ("DATABASE_URL", "REDIS_URL", "WAYPOST_DEMO", "WAYPOST_PUBLIC_ADDRESS", "WAYPOST_STORAGE"):
        os.environ.pop(name, None)
    os.environ |= {"WAYPOST_DATA": str(folder), "DJANGO_SETTINGS_MODULE": "benchmarks.web.settings"}
    django.setup()
    import_module("waypost.project.operations.upgrades").bring_up_to_date()
    module, name = function.split(".")
    return getattr(import_module(f"{__name__}.{module}"), name)(*arguments)
