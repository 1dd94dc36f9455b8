"""Plain SQL for what runs on every poll, where building an ORM query costs several times running it."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from django.db import connection


def fetch(sql: str, *parameters: Any) -> list[list[Any]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, _adapted(parameters))
        # SQLite gives times without their zone.
        return [
            [each.replace(tzinfo=UTC) if isinstance(each, datetime) else each for each in row]
            for row in cursor.fetchall()
        ]


def update(sql: str, *parameters: Any) -> int:
    """Gives the number of rows changed."""
    with connection.cursor() as cursor:
        cursor.execute(sql, _adapted(parameters))
        return cursor.rowcount


def update_each(sql: str, rows: Sequence[tuple[Any, ...]]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(sql, [_adapted(row) for row in rows])


def _adapted(parameters: tuple[Any, ...]) -> list[Any]:
    adapt = connection.ops.adapt_datetimefield_value
    return [adapt(each) if isinstance(each, datetime) else each for each in parameters]
