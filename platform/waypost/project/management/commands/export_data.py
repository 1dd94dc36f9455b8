import io
import sys
from argparse import ArgumentParser, ArgumentTypeError
from datetime import date
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import Any

from django.core.management import BaseCommand

from waypost.files.exporting import export_table
from waypost.files.writing import csv_chunks, write_table


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"“{text}” is not a date like 2026-03-31") from None


class Command(BaseCommand):
    help = "Write a table as CSV on standard output."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", help="faces, contracts, forecasts, delivery and more: see docs/files.md")
        parser.add_argument("--from", dest="first", type=day, metavar="DATE")
        parser.add_argument("--to", dest="last", type=day, metavar="DATE", help="this day is included")
        parser.add_argument("--output", type=Path, metavar="FILE", help="write a .csv or .xlsx file instead")

    def handle(
        self,
        *args: Any,
        kind: str,
        first: date | None,
        last: date | None,
        output: Path | None,
        **options: Any,
    ) -> None:
        columns, rows = export_table(kind, first, last)
        if output:
            with TemporaryFile() as draft:  # so that a refusal leaves an earlier file as it was
                write_table(draft, "xlsx" if output.suffix.lower() == ".xlsx" else "csv", columns, rows)
                draft.seek(0)
                with output.open("wb") as file:
                    copyfileobj(draft, file)
            return
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        for chunk in csv_chunks(columns, rows):
            self.stdout.write(chunk, ending="")
