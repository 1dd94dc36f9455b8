"""Making a database's tables, and copying its rows between SQLite and PostgreSQL in either direction."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.core.management.sql import emit_post_migrate_signal
from django.db import DEFAULT_DB_ALIAS, connection, connections, models, router, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models.functions import Cast

from waypost.core.sql import insert_values

BATCH = 5000
PLAIN_FIELDS = (models.IntegerField, models.FloatField, models.CharField, models.TextField, models.ForeignKey)
FOREIGN_KEYS = """
    SELECT conrelid::regclass::text, quote_ident(conname), pg_get_constraintdef(oid)
    FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(%s::text[]::regclass[])
"""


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


def description() -> str:
    """Which database this is, without its password."""
    named = connection.settings_dict
    if connection.vendor == "sqlite":
        return str(named["NAME"])
    return f"the PostgreSQL database {named['NAME']} on {named['HOST'] or 'this machine'}"


@dataclass
class _EverythingTo:
    alias: str

    def db_for_read(self, model: type[models.Model], **hints: Any) -> str:
        return self.alias

    db_for_write = db_for_read


def migrate(alias: str = DEFAULT_DB_ALIAS) -> None:
    # Unrouted, a migration of a backup's data would read and change the installation's own.
    router.routers.insert(0, _EverythingTo(alias))
    try:
        if connections[alias].introspection.table_names():
            call_command("migrate", database=alias, verbosity=0, skip_checks=True)
        else:
            _create_tables(alias)
    finally:
        router.routers.pop(0)


def _create_tables(alias: str) -> None:
    """Straight from the models, in one transaction. Replaying every migration takes ten times as long."""
    database = connections[alias]
    with database.schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.can_migrate(database):
                editor.create_model(model)
        call_command("createcachetable", database=alias, verbosity=0)
        editor.create_model(MigrationRecorder.Migration)
        record_migrations(alias)
    emit_post_migrate_signal(verbosity=0, interactive=False, db=alias)


def record_migrations(alias: str = DEFAULT_DB_ALIAS) -> None:
    """Note that tables made from today's models need none of today's migrations."""
    recorder = MigrationRecorder(connections[alias])
    recorder.ensure_schema()
    recorder.migration_qs.bulk_create(
        recorder.Migration(app=app, name=name) for app, name in sorted(MigrationLoader(None).disk_migrations)
    )


def snapshot(path: Path) -> None:
    """Write the database to a new SQLite file, as it stood at one moment, while others go on writing."""
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with connection.wrap_database_errors, closing(sqlite3.connect(path)) as target:
            connection.connection.backup(target)
        return
    with sqlite_file(path) as alias:
        migrate(alias)
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            replace_rows(DEFAULT_DB_ALIAS, alias)


def replace_rows(source: str, target: str) -> None:
    """Make the target's rows the source's, in one transaction. Both must be fully migrated."""
    database = connections[target]
    if connections[source].vendor == database.vendor == "sqlite":
        connections[source].ensure_connection()
        database.ensure_connection()
        with database.wrap_database_errors:
            connections[source].connection.backup(database.connection)
        return
    tables = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    names = [model._meta.db_table for model in tables]
    with _unchecked_transaction(target, names), database.cursor() as cursor:
        for statement in database.ops.sql_flush(no_style(), names):
            cursor.execute(statement)
        for model in tables:
            _copy_table(model, source, target)
        for statement in database.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


@contextmanager
def _unchecked_transaction(alias: str, tables: list[str]) -> Iterator[None]:
    """Checking foreign keys row by row takes longer than the copy. PostgreSQL checks each once, last."""
    database = connections[alias]
    with database.constraint_checks_disabled(), transaction.atomic(alias), database.cursor() as cursor:
        if database.vendor == "sqlite":
            yield
            return
        cursor.execute(FOREIGN_KEYS, [tables])
        keys = cursor.fetchall()
        for table, name, _ in keys:
            cursor.execute(f"ALTER TABLE {table} DROP CONSTRAINT {name}")
        yield
        cursor.execute(f"ANALYZE {', '.join(tables)}")
        for table, name, definition in keys:
            cursor.execute(f"ALTER TABLE {table} ADD CONSTRAINT {name} {definition}")


def _copy_table(model: type[models.Model], source: str, target: str) -> None:
    # Not bulk_create, which would stamp every automatic date with today's.
    database = connections[target]
    fields = [field for field in model._meta.local_concrete_fields if not field.generated]
    columns: list[Any] = [field.attname for field in fields]
    to_adapt = {}
    for place, field in enumerate(fields):
        if isinstance(field, models.DateTimeField) and connections[source].vendor == "sqlite":
            columns[place] = Cast(
                field.attname, models.TextField()
            )  # in UTC, which is how PostgreSQL reads it
        elif not isinstance(field, PLAIN_FIELDS):
            to_adapt[place] = field
    rows = model._base_manager.using(source).order_by().values_list(*columns).iterator(BATCH)
    while values := list(chain.from_iterable(islice(rows, BATCH))):
        for place, field in to_adapt.items():
            column = slice(place, None, len(fields))
            values[column] = [field.get_db_prep_save(value, database) for value in values[column]]
        insert_values(database, fields, values)
