"""Working through many records a few at a time."""

import time
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from django.db import connection

Item = TypeVar("Item")

QUERY_VALUES = 900  # few enough for one `IN`
SQLITE_RETRY_SECONDS = 0.11  # a waiting writer tries again every 100 ms at most: SQLite has no queue
TURN_SECONDS = 0.5


def batched(items: Iterable[Item], size: int = QUERY_VALUES) -> Iterator[list[Item]]:
    """As `itertools.batched`, which Python 3.11 lacks."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def giving_way(items: Iterable[Item]) -> Iterator[Item]:
    """For a loop with a transaction in each pass, which would otherwise starve SQLite's other writers."""
    turn_began = time.monotonic()
    for item in items:
        if connection.vendor == "sqlite" and time.monotonic() - turn_began > TURN_SECONDS:
            time.sleep(SQLITE_RETRY_SECONDS)
            turn_began = time.monotonic()
        yield item
