"""Storing a long log a part at a time, so that bookings, plays and clicks get their turn meanwhile."""

import time
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from django.db import connection

from waypost.core.batches import SQLITE_RETRY_SECONDS
from waypost.files.batches import Batch

ROWS_AT_ONCE = 50_000
"""An import of no more rows than this is one transaction."""
FEWEST_ROWS, MOST_ROWS = 5_000, 500_000
SECONDS_ALONE, SECONDS_IN_COMPANY = 1.5, 0.25


class Turns:
    """Cuts parts that take about one turn each to store, and gives way between turns."""

    def __init__(self, row_weight: int) -> None:
        self._rows = self._fewest = max(FEWEST_ROWS // row_weight, 1)
        self._turn_seconds = SECONDS_IN_COMPANY
        self._held_seconds = 0.0

    def parts_of(self, batch: Batch) -> Iterator[Batch]:
        """The caller stores and commits each part before it asks for the next."""
        order = list(batch.importing.kind.parts_by)
        rest = batch.frame.sort_values(order, kind="stable")
        while len(rest):
            if self._held_seconds > self._turn_seconds / 2:
                self._give_way()
            rows = self._rows + _tied(rest.iloc[self._rows - 1 :][order])
            part, rest = rest.iloc[:rows], rest.iloc[rows:]
            started = time.perf_counter()
            yield replace(batch, frame=part, is_last=batch.is_last and rest.empty)
            seconds = time.perf_counter() - started
            self._held_seconds += seconds
            # Rows that change take several times as long as new ones, so parts grow with caution.
            fitting = int(len(part) * self._turn_seconds / seconds)
            self._rows = max(self._fewest, min(fitting, 4 * self._rows, MOST_ROWS))

    def _give_way(self) -> None:
        """If anyone takes the chance to write, they get as long as the import had."""
        if connection.vendor == "sqlite":
            before = _others_commits()
            time.sleep(SQLITE_RETRY_SECONDS)
            if _others_commits() == before:
                self._turn_seconds = SECONDS_ALONE
            else:
                time.sleep(self._held_seconds)
                self._rows = max(self._fewest, int(self._rows * SECONDS_IN_COMPANY / self._turn_seconds))
                self._turn_seconds = SECONDS_IN_COMPANY
        self._held_seconds = 0.0


def _tied(keys: pd.DataFrame) -> int:
    """How many rows sort equal to the first. They stay in its part, since they may belong together."""
    return int(keys.eq(keys.iloc[0]).all(axis=1).iloc[1:].sum()) if len(keys) else 0


def _others_commits() -> int:
    """A number that changes whenever another connection commits."""
    with connection.cursor() as cursor:
        return cursor.execute("PRAGMA data_version").fetchone()[0]
