from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from django.utils import timezone

from waypost.core.models import Installation
from waypost.operations import databases
from waypost.operations.backups import back_up


class Command(BaseCommand):
    help = "Write the database, files and keys to one file. Waypost can go on serving."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, help="a dated name in this folder by default")

    def handle(self, *args: Any, file: Path | None, **options: Any) -> None:
        path = Path(file or f"waypost-{timezone.now():%Y%m%d-%H%M%S}.zip").resolve()
        back_up(path)
        name = Installation.current().legal_name
        # Beside the standard output, on which scripts read the path alone.
        self.stderr.write(f"Saved {name}: {databases.description()}, with {settings.DATA_FOLDER}.", str)
        self.stdout.write(str(path))
