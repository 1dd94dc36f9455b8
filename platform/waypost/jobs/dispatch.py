"""What a worker does between jobs: publish waiting rows, keep the timetable, and show that it is alive."""

import time
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from waypost.jobs.models import Job, WorkerHeartbeat
from waypost.jobs.queue import JobKind, job_kinds
from waypost.jobs.runs import DATABASE_AWAY, claimable

PUBLISH_AGAIN_AFTER = timedelta(seconds=5)
SILENT_AFTER = timedelta(seconds=20)


def due_for_publishing(queues: list[str], only_job: int | None = None) -> Iterator[Job]:
    """A message may be lost with its broker, so a job that nobody claims is published again."""
    now = timezone.now()
    unsent = Q(published_at=None) | Q(published_at__lt=now - PUBLISH_AGAIN_AFTER)
    jobs = claimable().filter(unsent, queue__in=queues).only("queue").order_by("pk")
    for job in list(jobs.filter(pk=only_job) if only_job else jobs[:100]):
        if Job.objects.filter(unsent, pk=job.pk).update(published_at=now):
            yield job


class Timetable:
    """Every worker keeps it; the unique (kind, period) lets only one of them add each job."""

    def __init__(self) -> None:
        self._seen: dict[str, int] = {}

    def add_due_jobs(self) -> None:
        for name, kind in job_kinds().items():
            if kind.every is None:
                continue
            period = int(time.time() // kind.every.total_seconds())
            if self._seen.get(name) == period:
                continue
            self._seen[name] = period
            try:
                _add_if_needed(name, kind, period)
            except DATABASE_AWAY:
                del self._seen[name]  # or a daily job would wait for tomorrow
                raise


def _add_if_needed(name: str, kind: JobKind, period: int) -> None:
    if Job.objects.filter(kind=name, status__in=Job.UNFINISHED).exists():
        return
    if kind.only_if is None or kind.only_if():
        job = Job(kind=name, title=kind.title, queue=kind.queue, period=period)
        Job.objects.bulk_create([job], ignore_conflicts=True)


def record_heartbeat(worker_name: str) -> None:
    WorkerHeartbeat.objects.update_or_create(name=worker_name, defaults={"seen_at": timezone.now()})


def worker_is_alive(database: str = "default") -> bool:
    return WorkerHeartbeat.objects.using(database).filter(seen_at__gt=timezone.now() - SILENT_AFTER).exists()
