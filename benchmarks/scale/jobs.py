"""The time of each job that needs no arguments, and of the check that decides whether it runs.

The others do the work of a command, such as training or billing, or need a trained model.
"""

import re
from functools import partial
from inspect import Parameter, signature

from benchmarks.timing import Seconds, timed
from billboards.inventory.models import Change, Face
from waypost.jobs.models import Job
from waypost.jobs.queue import TRAINING, enqueue, job_kinds
from waypost.jobs.runs import Run


def time_jobs(only: str = "") -> dict[str, Seconds]:
    """Each job has everything to do: none has run before, and every schedule is stale."""
    Face.objects.screens().touch(Change.FORECAST)
    seconds = {}
    for name, kind in job_kinds().items():
        if not re.search(only, name) or kind.function.__module__.startswith("waypost.demo"):
            continue
        if kind.only_if:
            seconds[f"{name} (is it due?)"] = timed(kind.only_if)
        _, *arguments = signature(kind.function).parameters.values()
        needs_a_model = kind.queue == TRAINING and not kind.every
        if not needs_a_model and all(each.default is not Parameter.empty for each in arguments):
            seconds[name] = timed(partial(run_now, enqueue(name)))
    Job.objects.filter(status=Job.Status.QUEUED).delete()  # what they asked for is timed as commands
    return seconds


def run_now(job: Job) -> None:
    if run := Run.claim(job.pk):
        run.execute()
    job.refresh_from_db()
    if job.status != Job.Status.SUCCEEDED:
        raise RuntimeError(f"{job.kind} is {job.status}: {job.error}")
