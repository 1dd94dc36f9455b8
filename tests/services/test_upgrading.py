"""PostgreSQL refuses some migrations that SQLite takes, and only when the tables have rows."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import psycopg
import pytest

from tests.commands.test_stored_billing import check_upgrade, load
from tests.processes import ROOT

MIGRATE = """
import json, sys, django
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
django.setup()
MigrationExecutor(connection).migrate([tuple(each) for each in json.loads(sys.argv[1])])
"""


@pytest.mark.slow
def test_a_released_database_on_postgresql_upgrades_with_every_figure(new_site, postgres):
    address = postgres.new_database()
    site = new_site(DATABASE_URL=address)
    with closing(sqlite3.connect(":memory:")) as released, psycopg.connect(address) as target:
        load("0.2.0", released)
        newest = released.execute("SELECT app, max(name) FROM django_migrations GROUP BY app").fetchall()
        environment = site.environment | {"DJANGO_SETTINGS_MODULE": "waypost.project.settings"}
        environment["PYTHONPATH"] = f"{ROOT}:{ROOT / 'platform'}"
        subprocess.run([sys.executable, "-c", MIGRATE, json.dumps(newest)], env=environment, check=True)
        copy_rows(released, target)
    check_upgrade(site, "0.2.0")


def copy_rows(source, target):
    target.execute("SET session_replication_role = replica; SET TIME ZONE 'UTC'")  # in any order
    tables = (
        "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'django_migrations'"
    )
    for (table,) in target.execute(tables).fetchall():
        rows = source.execute(f"SELECT * FROM {table}")
        columns = [f'"{each[0]}"' for each in rows.description]
        with target.cursor().copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        if '"id"' in columns:
            target.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")


@pytest.mark.slow
@pytest.mark.parametrize("is_postgres", [False, True])
def test_a_new_installation_has_the_tables_and_rows_that_the_migrations_give(new_site, postgres, is_postgres):
    """It skips them, so a row that a migration adds to an empty database would be missing."""
    new, migrated = (new_site(DATABASE_URL=postgres.new_database() if is_postgres else "") for _ in range(2))
    migrated.run("migrate")
    show = "from tests import schema; print(*schema.describe(), *schema.count_rows().items(), sep='\\n')"
    assert new.python(show).splitlines() == migrated.python(show).splitlines()
