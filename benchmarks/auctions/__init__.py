"""A round of 1,000 screens against simulated bidders on loopback, and billing its plays, in CPU seconds."""

import tempfile
from pathlib import Path

from benchmarks.web.processes import call_on


def run(data: Path | None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        return call_on(Path(folder), "auctions.rounds.time_a_round")
