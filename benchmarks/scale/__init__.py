"""Every page, job and command, on the demo's data, on ten times that, and on a large operator's."""

import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.timing import Seconds
from benchmarks.web.processes import call_on
from benchmarks.web.sizes import SIZES, growth, installation

PARTS = {
    "books": "scale.books.time_books",
    "pages": "web.pages.time_pages",
    "jobs": "scale.jobs.time_jobs",
    "commands": "scale.commands.time_commands",
    "learners": "scale.commands.time_learners",
}
READING = ("books", "pages")  # the other parts change the data
PAGE_GOAL_SECONDS = 0.3


def run(
    data: Path | None,
    sizes: Sequence[str] = tuple(SIZES),
    parts: Sequence[str] = tuple(PARTS),
    keep: Path | None = None,
    only: str = "",
) -> dict[str, float]:
    """In CPU seconds. Standard error lists every timing, with the wall clock's beside it."""
    figures: dict[str, float] = {}
    pages: dict[str, dict[str, Seconds]] = {}
    for size in sizes:
        with installation(size, keep, is_changed=not set(parts) <= set(READING)) as folder:
            for part in (each for each in PARTS if each in parts):
                taken: dict[str, Seconds] = call_on(folder, PARTS[part], only)
                for name, (wall, cpu) in sorted(taken.items(), key=lambda each: -each[1].cpu):
                    print(f"{size:<6}{part:<9}{cpu:9.3f} s CPU {wall:9.3f} s  {name}", file=sys.stderr)
                figures |= {f"{name}_{size}": figure for name, figure in _summary(part, taken).items()}
                if part == "pages":
                    pages[size] = taken
    if pages.get("demo") and pages.get("ten"):
        figures |= growth(
            *({name: each.cpu for name, each in pages[size].items()} for size in ("demo", "ten"))
        )
    return figures


def _summary(part: str, taken: dict[str, Seconds]) -> dict[str, float]:
    if part == "books":
        return {f"{name}_seconds": each.cpu for name, each in taken.items()}
    seconds = [each.cpu for each in taken.values()]
    figures = {f"{part}_timed": len(seconds), f"slowest_of_{part}_seconds": max(seconds, default=0)}
    if part == "pages":
        figures["pages_over_goal"] = sum(each > PAGE_GOAL_SECONDS for each in seconds)
    return figures
