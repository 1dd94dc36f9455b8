"""The time of each command, from the start of its process to its end."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ooh_market.billing.previews import usual_through
from waypost.files.registry import exportable, importable
from waypost.jobs.learners import all_learners

MANAGE = Path(__file__).parents[2] / "manage.py"


def time_commands() -> dict[str, float]:
    """Seconds by command. An import reads back the export of its kind, and so compares every row."""
    with TemporaryDirectory() as scratch:
        return {" ".join(words[:2]): _seconds(words, scratch) for words in _commands()}


def _commands() -> Iterator[list[str]]:
    for model in all_learners():
        yield ["train", model]
        yield ["evaluate", model]
    for kind in exportable():
        yield ["export_data", kind, "--output", f"{kind}.csv"]
        if kind in importable():
            yield ["import_data", kind, f"{kind}.csv"]
    yield ["bill", "--through", str(usual_through())]
    yield ["backup", "backup.zip"]


def _seconds(words: list[str], folder: str) -> float:
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    started = time.perf_counter()
    done = subprocess.run([sys.executable, MANAGE, *words], cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"waypost {' '.join(words)} failed: {done.stderr.decode()[-500:]}")
    return time.perf_counter() - started
