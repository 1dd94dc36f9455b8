from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from waypost.jobs.queue import ROUTINE, TRAINING
from waypost.jobs.worker import Worker
from waypost.operations.serving import wait_for_stop_signal


class Command(BaseCommand):
    help = "Run a Celery worker alone."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--queue", choices=[ROUTINE, TRAINING], help="take only this queue's jobs")

    def handle(self, *args: Any, queue: str | None, **options: Any) -> None:
        with Worker((queue,) if queue else (ROUTINE, TRAINING)):
            self.stderr.write("The worker is running. Ctrl-C stops it.", style_func=str)
            wait_for_stop_signal()
