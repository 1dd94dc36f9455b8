"""An open loop: each request is due at a set time, however the last ones fared, and is timed from then."""

import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPException
from typing import NamedTuple

import numpy as np

from benchmarks.load.clients import PATIENCE_SECONDS, TRAVELLERS, Crowd

# Requests a second, by `Crowd`'s methods.
OF_A_SCREEN = {"poll": 1 / 4, "report": 1 / 60}
OF_VISITORS = {"trip_list": 10, "trip_click": 5, "portal_page": 1}
CONNECTIONS = 64  # for each kind, so that no request waits in the client for one of another kind
WARM_UP_SECONDS = 20  # a screen's contact is noted this often, so the writes end up as spread as in life


class Outcome(NamedTuple):
    kind: str
    seconds: float
    error: str


def warm_up(crowd: Crowd) -> None:
    """Everyone's first call, which fills the server's caches."""
    for number in range(TRAVELLERS):
        crowd.trip_list(number)
    for number in range(6):
        crowd.portal_page(number)
    started = time.perf_counter()
    for number in range(crowd.screens):
        _sleep_until(started + WARM_UP_SECONDS * number / crowd.screens)
        crowd.poll(number)
    hold(crowd, 20)  # those calls shared a connection, and so reached only one web process


def hold(crowd: Crowd, seconds: int) -> dict[str, float]:
    random = np.random.default_rng(0)
    rates = {kind: rate * crowd.screens for kind, rate in OF_A_SCREEN.items()} | OF_VISITORS
    arrivals = sorted(
        (float(due), kind, number)
        for kind, rate in rates.items()
        for number, due in enumerate(np.sort(random.uniform(0, seconds, round(rate * seconds))))
    )
    with ExitStack() as stack:
        pools = {kind: stack.enter_context(ThreadPoolExecutor(CONNECTIONS)) for kind in rates}
        started, asked = time.perf_counter(), []
        for due, kind, number in arrivals:
            _sleep_until(started + due)
            asked.append(pools[kind].submit(_ask, crowd, kind, number, started + due))
    return _figures([each.result() for each in asked], time.perf_counter() - started)


def _ask(crowd: Crowd, kind: str, number: int, due: float) -> Outcome:
    problem = ""
    if time.perf_counter() - due > PATIENCE_SECONDS:
        problem = "given up before a connection was free"
    else:
        try:
            getattr(crowd, kind)(number)
        except (OSError, HTTPException) as error:
            problem = repr(error)
    return Outcome(kind, time.perf_counter() - due, problem)


def _figures(outcomes: list[Outcome], seconds: float) -> dict[str, float]:
    errors = Counter((each.kind, each.error) for each in outcomes if each.error)
    for (kind, error), count in errors.most_common(10):
        print(f"{count:6} × {kind}: {error}", file=sys.stderr)
    figures = {
        "requests_a_second": (len(outcomes) - errors.total()) / seconds,
        "errors": float(errors.total()),
        "poll_errors": float(sum(count for (kind, _), count in errors.items() if kind == "poll")),
    }
    for kind in OF_A_SCREEN | OF_VISITORS:
        median, slow = np.percentile([each.seconds for each in outcomes if each.kind == kind], [50, 99])
        figures |= {f"{kind}_median_ms": 1000 * float(median), f"{kind}_p99_ms": 1000 * float(slow)}
    return figures


def _sleep_until(moment: float) -> None:
    time.sleep(max(0.0, moment - time.perf_counter()))
