"""Declaring kinds of job, and asking for one."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from waypost.core.discovery import discover
from waypost.jobs.models import Job

ROUTINE = "routine"
"""Short work, run on one of the worker's threads. It must not import torch or numba."""
TRAINING = "training"
"""Heavy work, run one at a time, each in a fresh process."""

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class JobKind:
    function: Callable[..., Any]
    title: str
    queue: str
    every: timedelta | None
    only_if: Callable[[], bool] | None


_kinds: dict[str, JobKind] = {}


def job(
    title: str,
    *,
    queue: str = ROUTINE,
    every: timedelta | None = None,
    only_if: Callable[[], bool] | None = None,
) -> Callable[[Function], Function]:
    """Declare `function(run, **arguments)`, in a `tasks.py`, as a kind of job named after it.

    What it returns is stored as the job's result. It may be run again after a crash, so its writes either
    bear repeating or go through `run.on_completion`. `title` may name arguments in braces. With `every` it
    runs on a timetable, in the periods in which the cheap check `only_if` finds something to do.
    """

    def register(function: Function) -> Function:
        _kinds[function.__name__] = JobKind(function, title, queue, every, only_if)
        return function

    return register


def job_kinds() -> dict[str, JobKind]:
    discover("tasks")
    return _kinds


@transaction.atomic
def enqueue(kind: str, *, created_by: Any = None, **arguments: Any) -> Job:
    """Record a job in the caller's transaction. If the same job is already waiting, that one serves."""
    declared = job_kinds()[kind]
    twins = Job.objects.filter(kind=kind, status=Job.Status.QUEUED, arguments=arguments)
    # Locked, or a worker could run it before the caller's rows are committed.
    waiting = twins.select_for_update(skip_locked=True).first()
    return waiting or Job.objects.create(
        kind=kind,
        title=declared.title.format(**arguments)[:200],
        queue=declared.queue,
        arguments=arguments,
        created_by=created_by,
    )


def cancel(job_id: int) -> bool:
    """A running job stops at its next heartbeat, and its result is never applied."""
    unfinished = Job.objects.filter(pk=job_id, status__in=Job.UNFINISHED)
    return bool(unfinished.update(status=Job.Status.CANCELLED, finished_at=timezone.now()))


def retry(failed: Job, created_by: Any) -> Job:
    return enqueue(failed.kind, created_by=created_by, **failed.arguments)


def failures_to_look_at() -> list[Job]:
    """The last week's failed jobs that have not been tried again since."""
    tried_again = Job.objects.filter(kind=OuterRef("kind"), title=OuterRef("title"), pk__gt=OuterRef("pk"))
    failed = Job.objects.filter(status=Job.Status.FAILED, finished_at__gt=timezone.now() - timedelta(days=7))
    return list(failed.exclude(Exists(tried_again)))
