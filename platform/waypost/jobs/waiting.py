"""Waiting for a job at a terminal."""

import time
from contextlib import ExitStack

from rich.console import Console
from rich.progress import Progress

from waypost.errors import Refusal
from waypost.jobs import dispatch, queue
from waypost.jobs.models import Job
from waypost.jobs.worker import Worker


def wait_for(job: Job) -> Job:
    """Show progress on standard error until the job succeeds. With no worker alive, start one for it."""
    console = Console(stderr=True)
    with ExitStack() as stack:
        bar = stack.enter_context(Progress(console=console, transient=True, disable=not console.is_terminal))
        task = bar.add_task(job.title, total=1)
        own_worker, shown_step = None, ""
        try:
            while not job.is_finished:
                if own_worker is None and not dispatch.worker_is_alive():
                    own_worker = stack.enter_context(Worker(only_job=job.pk))
                time.sleep(0.1)
                job.refresh_from_db()
                bar.update(task, completed=job.progress, description=job.step or job.title)
                if not console.is_terminal and job.step not in ("", shown_step):
                    console.print(f"{job.progress:4.0%} {job.step}", markup=False, highlight=False)
                    shown_step = job.step
        except KeyboardInterrupt:
            queue.cancel(job.pk)
            raise
    if job.status != Job.Status.SUCCEEDED:
        raise Refusal(job.error or f"“{job}” was cancelled.")
    return job
