from argparse import ArgumentParser
from datetime import date
from typing import Any

from django.core.management import BaseCommand

from ooh_market.billing.invoicing import bill_everything, numbers_of
from waypost.project.management.commands.export_data import day


class Command(BaseCommand):
    help = "Issue every invoice and credit note that is due, as the billing run's Issue all does."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--through", type=day, required=True, metavar="DATE", help="the last day to bill")

    def handle(self, *args: Any, through: date, **options: Any) -> None:
        issued = bill_everything(through)
        self.stdout.write(f"Issued {numbers_of(issued)}." if issued else f"Nothing is due through {through}.")
