"""The trip site and the operator's pages, with 10,000 trips, 100,000 departures and 100,000 bookings."""

import tempfile
from pathlib import Path

from benchmarks.web.processes import call_on


def run(data: Path | None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        call_on(folder, "bookings.pages.fill", 10_000)
        return call_on(folder, "bookings.pages.time_pages") | call_on(folder, "web.rates.trip_page")
