from typing import Any

from django.dispatch import receiver

from ooh_market.sites.restrictions import leases_changed
from waypost.jobs.queue import enqueue


@receiver(leases_changed)
def _accrue(**_: Any) -> None:
    enqueue("accrue_rent")
