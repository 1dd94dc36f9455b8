"""The heaviest work that staff and other programs may ask for, all at once."""

import csv
import json
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

from benchmarks.load.servers import Site

IMPORTED_LINES = 100_000
PLAN_LINES, BULK_ROWS = 1000, 10_000  # the API's limits


@contextmanager
def busy(
    site: Site, port: int, folder: Path, key: str, advertiser: int, posters: list[str]
) -> Iterator[None]:
    """An import, a billing run and four API callers who ask again as soon as they are answered."""
    history, today, done = folder / "history.csv", date.today(), threading.Event()  # noqa: DTZ011
    _write_history(history, posters, today)
    year = f"first={today}&last={today + timedelta(days=365)}"
    term = {"start": str(today + timedelta(days=400)), "end": str(today + timedelta(days=427))}
    plan = {"advertiser": advertiser, "lines": [term | {"face": code} for code in posters[:PLAN_LINES]]}
    faces = [{"code": f"BULK-{number}", "kind": "static"} for number in range(BULK_ROWS)]

    def keep_asking(path: str, body: Any = None) -> None:
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        request = Request(
            f"http://127.0.0.1:{port}/api/v1/{path}", body and json.dumps(body).encode(), headers
        )
        while not done.is_set():
            with urlopen(request, timeout=120) as answer:
                answer.read()

    work: list[Callable[[], None]] = [
        partial(site.run, "import_data", "contracts", str(history)),
        partial(site.run, "bill", "--through", str(today - timedelta(days=1))),
        partial(keep_asking, f"schedules/?{year}&limit=10000"),
        partial(keep_asking, f"availability/?{year}&limit=1000"),
        partial(keep_asking, "plans/", plan),
        partial(keep_asking, "faces/?dry_run=true", faces),
    ]
    with ThreadPoolExecutor(len(work)) as pool:
        started = [pool.submit(each) for each in work]
        try:
            yield
            if started[0].done() and not started[0].exception():
                raise RuntimeError("The import ended before the load did. Use fewer seconds.")
        finally:
            done.set()
    for each in started:
        each.result()  # they must succeed too


def _write_history(path: Path, posters: list[str], today: date) -> None:
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["reference", "advertiser", "face", "start", "end", "price"])
        for number in range(IMPORTED_LINES):
            weeks_back, face = divmod(number, len(posters))
            start = today - timedelta(weeks=weeks_back + 52)
            order = f"OLD-{number // 2}", f"Client {number // 2 % 500}"
            rows.writerow([*order, posters[face], start, start + timedelta(days=6), 700])
