"""Every page, job and command, on the demo's data, on ten times that, and on a large operator's."""

import sys
import tempfile
from pathlib import Path

from benchmarks.web.processes import call_on

FILLS = {"demo": ("fill", 1), "10x": ("fill", 10), "large": ("fill_large",)}
TIMERS = {
    "page": "web.pages.time_pages",
    "job": "scale.jobs.time_jobs",
    "command": "scale.commands.time_commands",
}


def run(data: Path | None) -> dict[str, float]:
    figures: dict[str, float] = {}
    for size, (fill, *arguments) in FILLS.items():
        with tempfile.TemporaryDirectory() as folder:
            call_on(Path(folder), f"web.installations.{fill}", *arguments)
            for name, taken in call_on(Path(folder), "scale.books.time_books").items():
                figures[f"{name}_seconds_{size}"] = taken
            for what, timer in TIMERS.items():
                seconds = call_on(Path(folder), timer)
                for name in sorted(seconds, key=seconds.get, reverse=True):
                    print(f"{size:<6}{what:<8}{seconds[name]:9.3f} s  {name}", file=sys.stderr)
                figures[f"{what}s_timed_{size}"] = len(seconds)
                figures[f"slowest_{what}_seconds_{size}"] = max(seconds.values())
    return figures
