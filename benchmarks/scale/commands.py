"""The time of each command, from the start of its process to its end."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from django.core.management import get_commands

from benchmarks.timing import Seconds, timed
from ooh_market.billing.previews import usual_through
from waypost.files.registry import exportable, importable
from waypost.jobs.learners import all_learners

MANAGE = Path(__file__).parents[2] / "manage.py"
BY_LEARNER = ("train", "evaluate")
BY_KIND = ("export_data", "import_data")
NOT_TIMED = ("serve", "worker", "move_to_postgres")  # they never end, or need a server


def time_commands(only: str = "") -> dict[str, Seconds]:
    """An import reads back the export of its kind, and so compares every row."""
    return _time(_commands(), only)


def time_learners(only: str = "") -> dict[str, Seconds]:
    return _time(([command, model] for model in all_learners() for command in BY_LEARNER), only)


def _commands() -> Iterator[list[str]]:
    for kind in exportable():
        yield ["export_data", kind, "--output", f"{kind}.csv"]
        if kind in importable():
            yield ["import_data", kind, f"{kind}.csv"]
    arguments = {
        "backup": ["backup.zip"],
        "bill": ["--through", str(usual_through())],
        "restore": ["backup.zip", "--replace"],
        "translate": ["it"],
    }
    own = {name for name, app in get_commands().items() if app.startswith("waypost")}
    for name in sorted(own - {*BY_LEARNER, *BY_KIND, *NOT_TIMED}):
        yield [name, *arguments.get(name, [])]


def _time(commands: Iterable[list[str]], only: str) -> dict[str, Seconds]:
    named = {" ".join(words[:2]): words for words in commands}
    with TemporaryDirectory() as scratch:
        return {
            name: timed(partial(_run, words, scratch))
            for name, words in named.items()
            if re.search(only, name)
        }


def _run(words: list[str], folder: str) -> None:
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    done = subprocess.run([sys.executable, MANAGE, *words], cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"waypost {' '.join(words)} failed: {done.stderr.decode()[-500:]}")
