from typing import Any

from django.dispatch import receiver

from billboards.crews.orders import outage_saved
from waypost.jobs.queue import enqueue


@receiver(outage_saved)
def _draft_credits(**_: Any) -> None:
    enqueue("draft_outage_credits")
