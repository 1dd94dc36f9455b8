import json
from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from waypost.jobs.learners import get_learner
from waypost.jobs.queue import enqueue
from waypost.jobs.waiting import wait_for
from waypost.project.management.tables import print_backtest


class Command(BaseCommand):
    help = "Backtest a model on the stored data, beside its baselines."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("model", help="media, audience, switching or trips")
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(self, *args: Any, model: str, as_json: bool, **options: Any) -> None:
        learner = get_learner(model)
        backtest: Any = wait_for(enqueue("evaluate", model=model)).result
        if as_json:
            self.stdout.write(json.dumps(backtest["figures"], indent=2))
        else:
            print_backtest(self.stdout, learner, backtest)
