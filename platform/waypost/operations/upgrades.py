"""Setting up an empty installation, and migrating an older one."""

import sys

from django.apps import apps
from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

from waypost.core.data_folder import NAME_IT
from waypost.errors import Refusal
from waypost.operations import databases


def bring_up_to_date(*, may_set_up: bool = True) -> None:
    if not is_behind():
        return
    with FileLock(settings.DATA_FOLDER / "upgrade.lock"):
        if not is_behind():
            return
        if not connection.introspection.table_names():
            if not may_set_up:
                raise Refusal(f"There is no installation in {databases.description()}. {NAME_IT}")
            print(f"Setting up the database for {settings.DATA_FOLDER}", file=sys.stderr)
        elif connection.vendor == "sqlite":
            copy = settings.DATA_FOLDER / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
            print(f"Upgrading the database. It is kept as it was in {copy}", file=sys.stderr)
            databases.snapshot(copy)
        else:
            print("Upgrading the database.", file=sys.stderr)
        databases.migrate()


def is_behind(alias: str = DEFAULT_DB_ALIAS) -> bool:
    """Whether the database needs migrating. One from a newer release is refused."""
    executor = MigrationExecutor(connections[alias])
    loader = executor.loader
    replaced = {key for migration in loader.disk_migrations.values() for key in migration.replaces}
    unknown = loader.applied_migrations.keys() - loader.disk_migrations.keys() - replaced
    if newer := sorted(key for key in unknown if key[0] in apps.app_configs):
        raise Refusal(
            f"This data was written by a newer Waypost (it has the migration {'.'.join(newer[0])}). "
            "Nothing was changed. Upgrade Waypost to open it."
        )
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))
