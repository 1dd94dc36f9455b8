"""Changing the rates of 5,000 faces at once, and pricing them all, with a year of dated rates on each."""

import tempfile
from pathlib import Path

from benchmarks.web.processes import call_on


def run(data: Path | None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        return call_on(Path(folder), "rates.card.measure", 5000)
