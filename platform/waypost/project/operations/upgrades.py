"""Setting up an empty installation, and migrating an older one."""

import sys

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock


def bring_up_to_date() -> None:
    if not _is_behind():
        return
    with FileLock(settings.DATA_FOLDER / "upgrade.lock"):
        if _is_behind():
            print(f"Setting up the database for {settings.DATA_FOLDER}", file=sys.stderr)
            call_command("createcachetable")
            call_command("migrate", verbosity=0, skip_checks=True)


def _is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
