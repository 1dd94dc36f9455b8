"""Writing for players, whose screens must go on whatever holds the database or fills the disk."""

import json
import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction

from waypost.errors import Refusal

DATABASE_AWAY = (OperationalError, InterfaceError)
PATIENCE_MS = 20  # enough for another player's write, and no more
MOST_POSTPONED = 100_000

logger = logging.getLogger(__name__)
_postponed: deque[tuple[Callable[[], object], Path]] = deque()
_queueing = threading.Lock()


def try_writing(write: Callable[[], object]) -> bool:
    """False, at once and with nothing written, if the database is locked or full."""
    try:
        with _impatience():
            write()
    except DATABASE_AWAY:
        return False
    return True


def update(sql: str, *rows: tuple[Any, ...]) -> int:
    """Run it with each row of parameters. Gives the number of rows changed."""
    adapt = connection.ops.adapt_datetimefield_value
    with connection.cursor() as cursor:
        cursor.executemany(
            sql, [[adapt(each) if isinstance(each, datetime) else each for each in row] for row in rows]
        )
        return cursor.rowcount


def write_soon(write: Callable[[], object], note: dict[str, Any]) -> None:
    """Now, or else in order once the database takes it. This is for reports that players send only once.

    While it waits, `note` is kept in a file, from which `resume_writes` can repeat it after a restart.
    """
    if _postponed or not try_writing(write):
        if len(_postponed) >= MOST_POSTPONED:
            raise OperationalError("Too many reports are waiting for the database.")
        file = _folder() / f"{time.time_ns()}-{os.getpid()}-{threading.get_ident()}.json"
        with suppress(OSError):  # on a full disk, memory is all there is
            file.parent.mkdir(exist_ok=True)
            file.write_text(json.dumps(note))
        _postpone(write, file)


def resume_writes(write: Callable[..., object]) -> None:
    """Call `write(**note)` for each note that is left. Several processes may, so it must bear repeating."""
    for file in sorted(_folder().glob("*.json")):
        with suppress(FileNotFoundError, ValueError):  # another process has stored it, or it was cut short
            _postpone(partial(write, **json.loads(file.read_text())), file)


def _folder() -> Path:
    return Path(settings.DATA_FOLDER, "waiting-reports")


def _postpone(write: Callable[[], object], file: Path) -> None:
    with _queueing:
        _postponed.append((write, file))
        if len(_postponed) == 1:
            threading.Thread(target=_write_postponed, name="postponed-writes", daemon=True).start()


def _write_postponed() -> None:
    is_more = True
    while is_more:
        write, file = _postponed[0]
        try:
            write()
        except DATABASE_AWAY:
            connection.close()
            time.sleep(1)
            continue
        except Refusal:
            pass  # its player has had its answer
        except Exception:
            logger.exception("A player's report could not be stored.")
        with suppress(OSError):
            file.unlink()
        with _queueing:
            _postponed.popleft()
            is_more = bool(_postponed)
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
