from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from waypost.jobs import versions
from waypost.jobs.learners import get_learner
from waypost.jobs.queue import enqueue
from waypost.jobs.waiting import wait_for
from waypost.project.management.tables import print_backtest


class Command(BaseCommand):
    help = "Train a model on the stored data, and wait for it."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("model", help="media, audience, switching or trips")
        parser.add_argument("--variant", default="default", help="`paper` is the method as published")
        parser.add_argument("--pin", action="store_true", help="serve this version whatever its backtest")

    def handle(self, *args: Any, model: str, variant: str, pin: bool, **options: Any) -> None:
        learner = get_learner(model, variant)
        version = wait_for(enqueue("train", model=model, variant=variant)).versions.get()
        print_backtest(self.stdout, learner, version.backtest)
        if pin:
            versions.pin(version)
        self.stdout.write(f"Stored {version}. {'It is pinned, and serves.' if pin else version.verdict}")
