"""The `waypost` command: Django's own, on an installation that sets itself up."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.core.management import execute_from_command_line
from django.db import DatabaseError

from waypost.core.data_folder import insist_on_installation
from waypost.errors import Refusal

NEED_NO_DATABASE = {
    *("help", "--help", "-h", "version", "--version"),
    *("check", "makemigrations", "migrate", "translate"),
}
BATCH_WORK = {"import_data", "export_data", "bill", "backup"}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "waypost.project.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal that knows only ASCII must not fail a command
        sys.stdout.reconfigure(errors="backslashreplace")
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    if command == "serve" and "--demo" in sys.argv:
        os.environ["WAYPOST_DEMO"] = "1"
    if command in BATCH_WORK and hasattr(os, "nice"):
        os.nice(10)  # screens and pages on the same machine come first
    try:
        is_help = {"--help", "-h"} & set(sys.argv)
        if command == "backup" and not is_help:
            insist_on_installation()
        with _collecting_seldom():
            django.setup()
            if command not in NEED_NO_DATABASE and not is_help:
                from waypost.operations.upgrades import bring_up_to_date

                bring_up_to_date(may_set_up=command != "backup")
        execute_from_command_line(["waypost", *sys.argv[1:]])
        gc.freeze()  # or Python spends half a second on its way out, taking the loaded modules apart
    except BrokenPipeError:  # `| head` has read enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (Refusal, OSError) as error:
        sys.exit(f"Error: {error}{_notes(error)}")
    except DatabaseError as error:
        sys.exit(f"Database error: {error}{_notes(error)}")
    except KeyboardInterrupt as interrupt:
        print(_notes(interrupt), file=sys.stderr)
        sys.exit(130)


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Loading and migrating make classes by the thousand, and garbage collection would slow them."""
    usual = gc.get_threshold()
    gc.set_threshold(20_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _notes(error: BaseException) -> str:
    return "".join(f"\n{note}" for note in getattr(error, "__notes__", []))
