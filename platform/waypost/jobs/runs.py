"""One attempt at a job. Every write is conditional on the attempt, so a job takes effect once."""

import logging
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, Q, QuerySet, TextField, Value
from django.db.models.functions import Concat
from django.utils import timezone

from waypost.errors import Refusal
from waypost.jobs.models import Job
from waypost.jobs.queue import job_kinds

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
MAX_ATTEMPTS = 3
SECONDS_BETWEEN_REPORTS = 0.5
DATABASE_AWAY = (OperationalError, InterfaceError)  # locked, deadlocked, full, or its connection lost


class Superseded(Exception):
    """The job was cancelled, or another worker has taken it over."""


def claimable() -> QuerySet[Job]:
    abandoned = Q(status=Job.Status.RUNNING, lease_until__lt=timezone.now())
    return Job.objects.filter(Q(status=Job.Status.QUEUED) | abandoned)


class Run:
    """What a job's function gets: a way to report, and to write in the completing transaction."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._effects: list[Callable[[], dict[str, Any] | None]] = []
        self._reported_at = 0.0

    @classmethod
    def claim(cls, job_id: int) -> "Run | None":
        job = claimable().filter(pk=job_id).first()
        if job is None:
            return None
        now = timezone.now()
        won = (
            claimable()
            .filter(pk=job_id, attempt=job.attempt)
            .update(
                status=Job.Status.RUNNING, attempt=F("attempt") + 1, lease_until=now + LEASE, started_at=now
            )
        )
        job.attempt += 1
        return cls(job) if won else None

    def progress(self, fraction: float, step: str) -> None:
        if time.monotonic() - self._reported_at >= SECONDS_BETWEEN_REPORTS:
            self._reported_at = time.monotonic()
            self._write(progress=min(max(float(fraction), 0), 1), step=step[:200])

    def log(self, line: str) -> None:
        stamped = f"{timezone.now():%H:%M:%S} {line}\n"
        self._write(log=Concat("log", Value(stamped), output_field=TextField()))

    def on_completion(self, effect: Callable[[], dict[str, Any] | None]) -> None:
        """Run `effect` in the transaction that marks the job done. What it returns joins the result."""
        self._effects.append(effect)

    def renew_lease(self) -> bool:
        return bool(self._mine().update(lease_until=timezone.now() + LEASE))

    def fail(self, error: str) -> None:
        self._mine().update(status=Job.Status.FAILED, error=error, finished_at=timezone.now())

    def hand_back(self, cause: str) -> None:
        """Queue the job again after its process or its database was lost."""
        if self.job.counted_attempts >= MAX_ATTEMPTS:
            self.fail(f"{cause} It was tried {MAX_ATTEMPTS} times.")
        else:
            self._queue_again(step=cause)

    def stop(self) -> None:
        """Queue it again at no cost in attempts: a restart is not the job's fault."""
        self._queue_again(step="The worker was stopped.", clean_stops=F("clean_stops") + 1)

    def execute(self) -> None:
        try:
            self._attempt()
        except DATABASE_AWAY as error:
            logger.warning("Job %s (%s) lost the database: %r", self.job.pk, self.job.kind, error)
            connection.close()
            with suppress(*DATABASE_AWAY):  # if it is still away, the lease runs out, to the same end
                self.hand_back(f"The database answered “{str(error).strip()[:120]}”.")

    def _attempt(self) -> None:
        try:
            self._complete(job_kinds()[self.job.kind].function(self, **self.job.arguments))
        except Superseded:
            logger.info("Job %s stopped: it was cancelled or taken over", self.job.pk)
        except Refusal as refusal:
            self.fail(str(refusal))
        except DATABASE_AWAY:
            raise
        except Exception as error:
            logger.error("Job %s (%s) failed: %r", self.job.pk, self.job.kind, error)
            self._mine().update(log=Concat("log", Value(traceback.format_exc()), output_field=TextField()))
            self.fail(f"{type(error).__name__}: {error}")

    @transaction.atomic
    def _complete(self, result: Any) -> None:
        self._write(status=Job.Status.SUCCEEDED, progress=1, step="", finished_at=timezone.now())
        for effect in self._effects:
            if addition := effect():
                result = (result or {}) | addition
        Job.objects.filter(pk=self.job.pk).update(result=result)

    def _queue_again(self, **fields: Any) -> None:
        self._mine().update(status=Job.Status.QUEUED, published_at=None, **fields)

    def _mine(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, attempt=self.job.attempt, status=Job.Status.RUNNING)

    def _write(self, **fields: Any) -> None:
        if not self._mine().update(**fields):
            raise Superseded
