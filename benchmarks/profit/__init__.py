"""A year's profit for 5,000 faces, and a month's rent run for 2,000 leases, in CPU seconds."""

import tempfile
from pathlib import Path

from benchmarks.web.processes import call_on


def run(data: Path | None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        return call_on(Path(folder), "profit.estate.time_profit")
