from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from django.db import connection
from django.utils import timezone

from waypost.errors import Refusal
from waypost.jobs.dispatch import worker_is_alive
from waypost.operations import backups, databases


class Command(BaseCommand):
    help = "Copy the data folder's SQLite database to the PostgreSQL database that DATABASE_URL names."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--replace", action="store_true", help="overwrite a database that holds data")

    def handle(self, *args: Any, replace: bool, **options: Any) -> None:
        source = settings.DATA_FOLDER / "waypost.sqlite3"
        if connection.vendor != "postgresql":
            raise Refusal("Set DATABASE_URL to the PostgreSQL database to move to.")
        if not source.exists():
            raise Refusal(f"There is no database at {source}. Set WAYPOST_DATA to the folder to move.")
        backups.refuse_unless_free(replace=replace)
        with databases.sqlite_file(source) as alias:
            if worker_is_alive(alias):
                raise Refusal("Waypost is still running on SQLite. Stop it first.")
            backups.take_over(alias)
        # Under its old name, a command without DATABASE_URL would take it for the installation.
        kept = source.rename(source.with_name(f"before-move-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"))
        self.stdout.write(f"Moved. Keep DATABASE_URL set from now on. The old database is kept as {kept}.")
