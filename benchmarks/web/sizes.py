"""Installations of each size, generated or kept from an earlier run, and how pages grow between two."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.web.processes import call_on

SIZES = {"demo": ("fill", 1), "ten": ("fill", 10), "large": ("fill_large",)}


def growth(small: dict[str, float], large: dict[str, float]) -> dict[str, float]:
    """Given each page's seconds on the demo's data and on ten times that."""
    ratios = {name: small[name] / large[name] for name in small.keys() & large.keys()}
    for name in sorted(ratios, key=ratios.__getitem__):
        times = f"{small[name] * 1000:8.1f} ms {large[name] * 1000:8.1f} ms"
        print(f"{ratios[name]:5.2f} {times}  {name}", file=sys.stderr)
    return {
        "worst_page_at_10x": min(ratios.values()),
        "pages_timed": len(ratios),
        "pages_under_half_at_10x": sum(ratio < 0.5 for ratio in ratios.values()),
        "slowest_page_at_10x_ms": max(large.values()) * 1000,
    }


@contextmanager
def installation(size: str, keep: Path | None, *, is_changed: bool = True) -> Iterator[Path]:
    """Its data folder, which is generated unless `keep` has it. What changes kept data gets a copy."""
    with TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)).resolve() / size
        if not folder.exists():
            unfinished = folder.with_name(f"{size}.unfinished")
            shutil.rmtree(unfinished, ignore_errors=True)
            fill, *arguments = SIZES[size]
            call_on(unfinished, f"web.installations.{fill}", *arguments)
            unfinished.rename(folder)
        yield shutil.copytree(folder, Path(scratch, size)) if keep and is_changed else folder
