"""Copying a whole database, between SQLite and PostgreSQL in either direction."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction

BATCH = 5000


@contextmanager
def sqlite_file(path: Path) -> Iterator[str]:
    """Give a database alias for a SQLite file."""
    alias = f"file:{path}"
    settings = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path)}}
    connections.settings[alias] = connections.configure_settings(settings)[DEFAULT_DB_ALIAS]
    try:
        yield alias
    finally:
        connections[alias].close()
        del connections[alias], connections.settings[alias]


def migrate(alias: str = DEFAULT_DB_ALIAS) -> None:
    call_command("createcachetable", database=alias)
    call_command("migrate", database=alias, verbosity=0, skip_checks=True)


def snapshot(path: Path) -> None:
    """Write the database to a new SQLite file, as it stood at one moment, while others go on writing."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with closing(sqlite3.connect(path)) as target:
            connection.connection.backup(target)
        return
    with sqlite_file(path) as alias:
        migrate(alias)
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            replace_rows(DEFAULT_DB_ALIAS, alias)


def replace_rows(source: str, target: str) -> None:
    """Make the target's rows the source's, in one transaction. Both must be fully migrated."""
    tables = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    database = connections[target]
    # With its checks on, SQLite scans the large unindexed tables once for each row that it deletes.
    with database.constraint_checks_disabled(), transaction.atomic(target), database.cursor() as cursor:
        for statement in database.ops.sql_flush(no_style(), [model._meta.db_table for model in tables]):
            cursor.execute(statement)
        for model in tables:  # in any order: PostgreSQL checks foreign keys at the commit
            _copy_table(model, source, target)
        for statement in database.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


def _copy_table(model: type[models.Model], source: str, target: str) -> None:
    # Not bulk_create, which would stamp every automatic date with today's.
    database = connections[target]
    fields = [field for field in model._meta.local_concrete_fields if not field.generated]
    columns = ", ".join(database.ops.quote_name(str(field.column)) for field in fields)
    places = ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {database.ops.quote_name(model._meta.db_table)} ({columns}) VALUES ({places})"
    stored = model._base_manager.using(source).order_by().values_list(*(field.attname for field in fields))
    rows = (
        [field.get_db_prep_save(value, database) for field, value in zip(fields, row, strict=True)]
        for row in stored.iterator(BATCH)
    )
    with database.cursor() as cursor:
        while batch := list(islice(rows, BATCH)):
            cursor.executemany(insert, batch)
