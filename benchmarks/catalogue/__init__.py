"""The trip site with 1,000 trips and 100,000 clicks, and with ten times as many of each."""

import tempfile
from pathlib import Path

from benchmarks.catalogue.search import time_searches
from benchmarks.web.processes import call_on

SIZES = {"small": (1000, 100_000), "large": (10_000, 1_000_000)}


def run(data: Path | None) -> dict[str, float]:
    by_size = {}
    for size, counts in SIZES.items():
        with tempfile.TemporaryDirectory() as folder:
            by_size[size] = call_on(Path(folder), "catalogue.site.fill", *counts)
            by_size[size] |= call_on(Path(folder), "catalogue.site.time_pages")
    small, large = by_size.values()
    return {
        **time_searches(),
        "worst_trip_page_at_10x": min(small[name] / large[name] for name in small if name.endswith("_ms")),
        **{f"{name}_{size}": by_size[size][name] for name in small for size in SIZES},
    }
