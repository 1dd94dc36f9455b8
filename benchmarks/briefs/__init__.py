"""Avails for 5,000 faces, three plans among them, and a proposal of 100 faces with three photos each."""

import tempfile
from pathlib import Path

from benchmarks.web.processes import call_on


def run(data: Path | None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        return call_on(Path(folder), "briefs.answers.measure", 5000, 100)
