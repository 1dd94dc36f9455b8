from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from waypost.operations.backups import restore


class Command(BaseCommand):
    help = "Restore a backup, to SQLite or PostgreSQL, whichever it was made from."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--replace", action="store_true", help="overwrite an installation that holds data"
        )

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        restore(file, replace=replace)
        self.stdout.write(f"Restored {file} to {settings.DATA_FOLDER}.")
