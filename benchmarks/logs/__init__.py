"""Importing a long play log and a long contract history by the command, while another writer tries its luck.

`BENCHMARK_PLAYS` and `BENCHMARK_LINES` set the sizes. `BENCHMARK_TREE` names another release to measure.
"""

import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

SCREENS, ADS = 200, 6
TREE = Path(os.environ.get("BENCHMARK_TREE", Path(__file__).parents[2]))


def run(data: Path | None) -> dict[str, float]:
    plays = int(os.environ.get("BENCHMARK_PLAYS", 10_000_000))
    lines = int(os.environ.get("BENCHMARK_LINES", 100_000))
    figures: dict[str, float] = {"plays": plays, "lines": lines}
    with TemporaryDirectory() as name:
        folder = Path(name)
        screens = (f"S{number},digital,America/New_York" for number in range(SCREENS))
        _import(folder, "faces", "code,kind,timezone", screens)
        _import(folder, "creatives", "code", (f"AD{number}" for number in range(ADS)))
        if plays:
            figures |= _import(folder, "plays", "face,creative,time,seconds", _plays(plays))
        if lines:
            header = "reference,advertiser,face,start,end,slots,price"
            figures |= _import(folder, "contracts", header, _lines(lines), with_writer=True)
    return figures


def _plays(count: int) -> Iterator[str]:
    """In order of time, so that the screens' rows are interleaved, and hardly two have the same time."""
    first = datetime(2025, 4, 1, tzinfo=UTC)
    for number in range(count):
        turn, screen = divmod(number, SCREENS)
        start = first + timedelta(seconds=10 * turn, milliseconds=37 * screen)
        yield f"S{screen},AD{turn % ADS},{start.isoformat(' ', 'milliseconds')[:23]},10"


def _lines(count: int) -> Iterator[str]:
    for number in range(count):
        start = date(2015, 1, 5) + timedelta(weeks=number // SCREENS)
        dates = f"{start},{start + timedelta(days=6)}"
        yield f"C{number // 4},Client {number // 4 % 2000},S{number % SCREENS},{dates},1,600"


def _import(
    folder: Path, kind: str, header: str, rows: Iterable[str], *, with_writer: bool = False
) -> dict[str, float]:
    with (path := folder / f"{kind}.csv").open("w") as file:
        file.writelines(f"{row}\n" for row in chain([header], rows))
    settings = {"WAYPOST_DATA": str(folder / "data"), "DATABASE_URL": ""}
    settings["PYTHONPATH"] = os.pathsep.join([str(TREE), str(TREE / "platform")])
    command = [sys.executable, str(TREE / "manage.py"), "import_data", kind, str(path)]
    longest_wait = 0.0
    with subprocess.Popen(command, env=os.environ | settings) as process:
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            time.sleep(0.2)
            if with_writer:
                longest_wait = max(longest_wait, _wait_to_write(folder / "data/waypost.sqlite3"))
    _, status, usage = ended
    assert status == 0, f"importing {kind} failed"
    figures = {"cpu_seconds": usage.ru_utime + usage.ru_stime, "peak_mb": usage.ru_maxrss / 1024}
    figures |= {"longest_wait_to_write_seconds": longest_wait} if with_writer else {}
    return {f"{kind}_{name}": value for name, value in figures.items()}


def _wait_to_write(database: Path) -> float:
    with closing(sqlite3.connect(database, timeout=600)) as connection, connection:
        started = time.perf_counter()
        connection.execute("UPDATE billboards_face SET name = ? WHERE code = 'S0'", [str(started)])
        return time.perf_counter() - started
