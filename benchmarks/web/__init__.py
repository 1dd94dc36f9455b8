"""Pages, players and imports: beside their bare equivalents, and beside themselves on ten times the data."""

import sys
import tempfile
from pathlib import Path

from benchmarks.web.processes import call_on


def run(data: Path | None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        empty, demo, large = (Path(scratch, name) for name in ("empty", "demo", "large"))
        figures = call_on(empty, "web.imports.measure", data)
        call_on(demo, "web.installations.fill", 1)
        call_on(large, "web.installations.fill", 10)
        small_times, large_times = (
            call_on(demo, "web.pages.time_pages"),
            call_on(large, "web.pages.time_pages"),
        )
        figures |= call_on(demo, "web.rates.trip_page") | call_on(large, "web.rates.ad_decision")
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
