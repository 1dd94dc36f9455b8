"""The time of each job on the timetable, and of the check that decides whether it runs."""

import time

from billboards.inventory.models import Change, Face
from waypost.jobs.models import Job
from waypost.jobs.queue import enqueue, job_kinds
from waypost.jobs.runs import Run


def time_jobs() -> dict[str, float]:
    """Seconds by name. Each job has everything to do: none has run before, and every schedule is stale."""
    Face.objects.screens().touch(Change.FORECAST)
    seconds = {}
    for name, kind in job_kinds().items():
        if kind.only_if:
            started = time.perf_counter()
            kind.only_if()
            seconds[f"{name} (is it due?)"] = time.perf_counter() - started
        if kind.every and not kind.function.__module__.startswith("waypost.demo"):
            seconds[name] = seconds_to_run(enqueue(name))
    Job.objects.filter(status=Job.Status.QUEUED).delete()  # what they asked for is timed as commands
    return seconds


def seconds_to_run(job: Job) -> float:
    started, run = time.perf_counter(), Run.claim(job.pk)
    if run:
        run.execute()
    job.refresh_from_db()
    if job.status != Job.Status.SUCCEEDED:
        raise RuntimeError(f"{job.kind} is {job.status}: {job.error}")
    return time.perf_counter() - started
