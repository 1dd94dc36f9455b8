from datetime import timedelta

from django.utils import timezone

from billboards.players.health import newly_silent, report_silence
from billboards.players.leases import LEASE_LIFE
from billboards.players.models import ReleasedLease
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Report silent screens", every=timedelta(minutes=1), only_if=lambda: bool(newly_silent()))
def report_silent_screens(run: Run) -> dict[str, int]:
    return {"screens": report_silence()}


@job("Forget released leases", every=timedelta(hours=1), only_if=lambda: ReleasedLease.objects.exists())
def prune_leases(run: Run) -> None:
    ReleasedLease.objects.filter(released_at__lt=timezone.now() - 2 * LEASE_LIFE).delete()
