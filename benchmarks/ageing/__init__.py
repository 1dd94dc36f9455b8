"""The ageing page over 100,000 invoices to 5,000 payers, in CPU seconds."""

import tempfile
from pathlib import Path

from benchmarks.web.processes import call_on


def run(data: Path | None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        return call_on(Path(folder), "ageing.debts.time_ageing")
