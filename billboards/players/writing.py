"""Writing for players, whose screens must go on whatever holds the database or fills the disk."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, connection, transaction

from waypost.errors import Refusal

DATABASE_AWAY = (OperationalError, InterfaceError)
PATIENCE_MS = 20  # enough for another player's write, and no more
MOST_POSTPONED = 100_000

logger = logging.getLogger(__name__)
_postponed: deque[Callable[[], object]] = deque()
_writer = ThreadPoolExecutor(1, "postponed-writes")


def try_writing(write: Callable[[], object]) -> bool:
    """False, at once and with nothing written, if the database is locked or full."""
    try:
        with _impatience():
            write()
    except DATABASE_AWAY:
        return False
    return True


def write_soon(write: Callable[[], object]) -> None:
    """Now, or else in order once the database takes it. This is for reports that players send only once."""
    if _postponed or not try_writing(write):
        if len(_postponed) >= MOST_POSTPONED:
            raise OperationalError("Too many reports are waiting for the database.")
        _postponed.append(write)
        _writer.submit(_write_oldest)


def _write_oldest() -> None:
    while True:
        try:
            _postponed[0]()
        except DATABASE_AWAY:
            connection.close()
            if threading.main_thread().is_alive():
                time.sleep(1)
                continue
        except Refusal:
            pass  # its player has had its answer
        except Exception:
            logger.exception("A player's report could not be stored.")
        break
    _postponed.popleft()
    if not _postponed:
        connection.close()


@contextmanager
def _impatience() -> Iterator[None]:
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        usual = connection.settings_dict["OPTIONS"]["timeout"] * 1000
        connection.connection.execute(f"PRAGMA busy_timeout = {PATIENCE_MS}")
        try:
            yield
        finally:
            connection.connection.execute(f"PRAGMA busy_timeout = {usual}")
    else:
        with transaction.atomic():
            connection.connection.execute(f"SET LOCAL lock_timeout = {PATIENCE_MS}")
            yield
