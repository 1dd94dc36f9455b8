"""What the ORM lacks, on each database: named locks, and the fastest way to add plain rows."""

from collections.abc import Sequence
from typing import Any
from zlib import crc32

from django.db import connection
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Field

ROWS_A_STATEMENT = 100


def take_turn(name: str) -> None:
    """Wait for other transactions that named the same thing. On SQLite all writers take turns already."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [crc32(name.encode())])


def insert_values(
    database: BaseDatabaseWrapper, fields: Sequence["Field[Any, Any]"], values: list[Any]
) -> None:
    """`values` holds row after row in one flat list, each value ready for that database."""
    quote, width = database.ops.quote_name, len(fields)
    columns = ", ".join(quote(str(field.column)) for field in fields)
    target = f"{quote(fields[0].model._meta.db_table)} ({columns})"
    with database.cursor() as cursor:
        if database.vendor == "postgresql":
            with database.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in _cut(values, width):
                    copy.write_row(row)
            return
        whole = len(values) - len(values) % (ROWS_A_STATEMENT * width)
        for part, rows in ((values[:whole], ROWS_A_STATEMENT), (values[whole:], 1)):
            marks = ", ".join([f"({', '.join(['%s'] * width)})"] * rows)
            cursor.executemany(f"INSERT INTO {target} VALUES {marks}", _cut(part, rows * width))


def _cut(values: list[Any], length: int) -> list[list[Any]]:
    return [values[start : start + length] for start in range(0, len(values), length)]
