"""Costly requests go one at a time, so that they leave a web process free to answer screens and pages."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rest_framework.exceptions import Throttled

MOST_AT_ONCE = 8  # each one that waits holds a thread of the web server

_places = threading.BoundedSemaphore(MOST_AT_ONCE)
_turn = threading.Lock()


@contextmanager
def in_slow_lane() -> Iterator[None]:
    if not _places.acquire(blocking=False):
        raise Throttled(1, f"{MOST_AT_ONCE} costly requests are under way already.")
    try:
        with _turn:
            yield
    finally:
        _places.release()
