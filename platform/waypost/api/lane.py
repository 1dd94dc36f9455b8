"""Costly requests go one at a time, so that they leave a web process free to answer screens and pages."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rest_framework.exceptions import Throttled

MOST_AT_ONCE = 8  # each one that waits holds a thread of the web server
LONGEST_REST_SECONDS = 3

_places = threading.BoundedSemaphore(MOST_AT_ONCE)
_turn = threading.Lock()


@contextmanager
def in_slow_lane() -> Iterator[None]:
    if not _places.acquire(blocking=False):
        raise Throttled(1, f"{MOST_AT_ONCE} costly requests are under way already.")
    try:
        asked = time.monotonic()
        with _turn:
            # After waiting, wait as long again. Unbroken, they would keep the processor and the write lock.
            time.sleep(min(time.monotonic() - asked, LONGEST_REST_SECONDS))
            with _sharing_the_interpreter():
                yield
    finally:
        _places.release()


@contextmanager
def _sharing_the_interpreter() -> Iterator[None]:
    """A poll gives it up at each query, and would wait 5 ms to get it back. So much switching has a cost."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0005)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)
