"""Trip and staff pages, with 10,000 trips and 100,000 each of departures, bookings and reviews."""

import tempfile
from pathlib import Path

from benchmarks.web.processes import call_on


def run(data: Path | None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        call_on(folder, "bookings.pages.fill", 10_000)
        return call_on(folder, "bookings.pages.time_pages") | call_on(folder, "web.rates.trip_page")
