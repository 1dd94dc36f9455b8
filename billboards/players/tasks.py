from datetime import timedelta

from django.utils import timezone

from billboards.players.beacons import KEPT_FOR
from billboards.players.health import newly_silent, report_silence
from billboards.players.models import LeaseReport
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Report silent screens", every=timedelta(minutes=1), only_if=lambda: bool(newly_silent()))
def report_silent_screens(run: Run) -> dict[str, int]:
    return {"screens": report_silence()}


@job("Forget old leases", every=timedelta(minutes=10), only_if=lambda: LeaseReport.objects.exists())
def prune_leases(run: Run) -> None:
    LeaseReport.objects.filter(issued_ms__lt=(timezone.now() - KEPT_FOR).timestamp() * 1000).delete()
