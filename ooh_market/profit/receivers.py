from typing import Any

from django.dispatch import receiver

from ooh_market.imports.storing import contracts_imported
from waypost.jobs.queue import enqueue


@receiver(contracts_imported)
def _count_imported(**_: Any) -> None:
    enqueue("count_bookings")  # or their faces would show as unsold for up to an hour
