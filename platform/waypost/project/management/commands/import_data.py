from argparse import ArgumentParser, ArgumentTypeError
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.management import BaseCommand
from django.utils import timezone
from rich.console import Console
from rich.progress import Progress

from waypost.errors import Refusal
from waypost.files import limits
from waypost.files.importing import import_files
from waypost.files.options import Options
from waypost.files.report import BadRows, Report, Stopped


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"“{text}” has no = in it")
    field, colon, word = name.strip().partition(":")
    return field.lower() + colon + word, value.strip()


class Command(BaseCommand):
    help = "Import tables as they were saved. One bad row stops them all."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", help="faces, contracts, audience, trips and more: see docs/files.md")
        parser.add_argument("files", nargs="+", type=Path, metavar="file")
        pairs: dict[str, Any] = {"action": "append", "default": [], "type": assignment}
        parser.add_argument("--map", metavar="FIELD=COLUMN", help="a header, or a number from 1", **pairs)
        parser.add_argument("--set", metavar="FIELD=VALUE", help="one value for every row", **pairs)
        parser.add_argument(
            "--value", metavar="FIELD:WORD=VALUE", help="what a word means; it is remembered", **pairs
        )
        parser.add_argument("--answer", metavar="NAME=CHOICE", help="as an import that stopped asks", **pairs)
        parser.add_argument("--zone", default="", metavar="NAME", help="of the file's times, such as UTC")
        parser.add_argument("--overwrite", action="store_true", help="what was changed since the last import")
        parser.add_argument("--no-header", action="store_true")
        parser.add_argument("--sheet", default="", metavar="NAME")
        parser.add_argument("--encoding", default="", help="such as cp1252, where the guess is wrong")
        parser.add_argument("--locale", default="", help="such as de_DE, to settle 03/04/2026 and 1.299")
        parser.add_argument(
            "--create-missing", action="store_true", help="faces and creatives that rows name"
        )
        parser.add_argument("--skip-bad-rows", action="store_true", help="and save them as a file to fix")
        parser.add_argument("--dry-run", action="store_true", help="check and count, but save nothing")

    def handle(self, *args: Any, kind: str, files: list[Path], **given: Any) -> None:
        options = Options(
            mapping=dict(given["map"]),
            values=dict(given["set"]),
            meanings=dict(given["value"]),
            answers=dict(given["answer"]),
            zone=given["zone"],
            overwrite=given["overwrite"],
            has_header=not given["no_header"],
            **{
                name: given[name]
                for name in ("sheet", "encoding", "locale", "create_missing", "skip_bad_rows", "dry_run")
            },
        )
        console = Console(stderr=True)
        with ExitStack() as stack:
            opened = [(path.name, _seekable(stack.enter_context(path.open("rb")))) for path in files]
            bar = stack.enter_context(
                Progress(console=console, transient=True, disable=not console.is_terminal)
            )
            task = bar.add_task(f"Importing {kind}", total=1)
            try:
                report = import_files(kind, opened, options, lambda done, _: bar.update(task, completed=done))
            except Stopped as stop:
                self._print(stop.report.notes)
                advice = ["Run it again with one answer to each question."] * bool(stop.report.open_questions)
                advice += ["Fix the bad rows, or import the rest with --skip-bad-rows."] * isinstance(
                    stop, BadRows
                )
                raise Refusal("\n".join([str(stop), *advice])) from None
        self._print([*report.notes, *report.problem_lines(), report.summary(), report.control_totals()])
        self._print(["This was a dry run: nothing was saved."] if options.dry_run else _save_bad_rows(report))

    def _print(self, lines: list[str]) -> None:
        for line in lines:
            self.stdout.write(line)


def _seekable(file: IO[bytes]) -> IO[bytes]:
    """A pipe is read whole."""
    return file if file.seekable() else BytesIO(file.read(limits.FILE_BYTES + 1))


def _save_bad_rows(report: Report) -> list[str]:
    lines = []
    for number, (name, text) in enumerate(report.bad_rows, 1):
        path = (
            settings.DATA_FOLDER / "bad-rows" / f"{report.kind}-{timezone.now():%Y%m%d-%H%M%S}-{number}.csv"
        )
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8-sig", newline="")
        lines.append(f"The bad rows of {name} are in {path}")
    return lines
