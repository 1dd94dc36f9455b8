"""The Celery worker, with the thread that feeds it from the job table."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from typing import Any

from celery import Celery
from celery.worker import WorkController, state
from django.conf import settings
from django.db import connection
from django.urls import get_resolver

from waypost.jobs import dispatch, isolated
from waypost.jobs.models import WorkerHeartbeat
from waypost.jobs.queue import ROUTINE, TRAINING, job_kinds
from waypost.jobs.runs import DATABASE_AWAY, LEASE, MAX_ATTEMPTS, Run

logger = logging.getLogger(__name__)

THREADS = 4
POLL_SECONDS = 0.2
HEARTBEAT_SECONDS = LEASE.total_seconds() / 5


class Worker:
    """Runs jobs for as long as its `with` block lasts.

    With `only_job` it serves a command that waits for that job, and leaves the shared broker, the
    timetable and all other jobs alone.
    """

    def __init__(self, queues: tuple[str, ...] = (ROUTINE, TRAINING), only_job: int | None = None) -> None:
        self._queues = queues
        self._only_job = only_job
        self._name = f"waypost-{os.getpid()}@{socket.gethostname()}"
        self._stopping = threading.Event()
        self._training = threading.Lock()
        self._threads: list[threading.Thread] = []
        self._celery = Celery("waypost", fixups=[])
        self._celery.set_default()  # the pool's threads look their task up in the default app
        self._celery.config_from_object(settings.CELERY)
        if only_job:
            self._celery.conf.broker_url = "memory://localhost/"

        @self._celery.task(name="waypost.run_job", shared=False, lazy=False)
        def run_job(job_id: int, queue: str) -> None:
            self._run(job_id, queue)

        self._task = run_job

    def __enter__(self) -> "Worker":
        job_kinds()
        if ROUTINE in self._queues and not self._only_job:
            # Mail holds links. The first would import every view, for seconds, inside a transaction.
            get_resolver().url_patterns  # noqa: B018
        controller = WorkController(
            app=self._celery,
            hostname=self._name,
            pool="threads",
            concurrency=THREADS,
            queues=list(self._queues),
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        self._spawn(controller.start)
        self._spawn(self._repeat, self._publish, POLL_SECONDS)
        if not self._only_job:
            self._spawn(self._repeat, dispatch.Timetable().add_due_jobs, 1)
            self._spawn(self._repeat, lambda: dispatch.record_heartbeat(self._name), HEARTBEAT_SECONDS)
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        state.should_stop = 0  # Celery's own flag: the exit code to stop with
        if self._celery.conf.broker_url.startswith("memory:"):
            # Celery reads the flag between messages and then waits for one more, two seconds for each.
            for _ in range(3):
                self._task.apply_async((0, ROUTINE), queue=self._queues[0])
        for thread in self._threads:
            thread.join(timeout=5)
        state.should_stop = None
        WorkerHeartbeat.objects.filter(name=self._name).delete()

    def _spawn(self, target: Callable[..., None], *arguments: Any) -> None:
        self._threads.append(threading.Thread(target=target, args=arguments, daemon=True))
        self._threads[-1].start()

    def _repeat(self, action: Callable[[], None], seconds: float) -> None:
        while not self._stopping.is_set():
            try:
                action()
            except Exception as error:  # the database or the broker may be away for a while
                logger.warning("The worker will try again: %r", error)
                connection.close()
                self._stopping.wait(2)
            self._stopping.wait(seconds)
        connection.close()

    def _publish(self) -> None:
        queues = [queue for queue in self._queues if queue != TRAINING or not self._training.locked()]
        for job in dispatch.due_for_publishing(queues, self._only_job):
            self._task.apply_async((job.pk, job.queue), queue=job.queue, retry=False)

    def _run(self, job_id: int, queue: str) -> None:
        if queue == TRAINING and not self._training.acquire(blocking=False):
            return  # it stays queued, and is published again
        try:
            run = None if self._stopping.is_set() else Run.claim(job_id)
            if run is None:
                return
            if run.job.counted_attempts > MAX_ATTEMPTS and run.job.status == run.job.Status.RUNNING:
                run.hand_back("Its worker stopped answering.")
            elif queue == TRAINING:
                self._run_in_process(run)
            else:
                self._run_in_thread(run)
        except DATABASE_AWAY as error:  # it is still queued, or its lease will run out
            logger.warning("Job %s waits for the database: %r", job_id, error)
        finally:
            if queue == TRAINING:
                self._training.release()
            connection.close()

    def _run_in_thread(self, run: Run) -> None:
        def execute() -> None:
            try:
                run.execute()
            finally:
                connection.close()

        thread = threading.Thread(target=execute, daemon=True)
        thread.start()
        self._hold_lease(run, thread.is_alive)
        if thread.is_alive() and self._stopping.is_set():
            run.stop()

    def _run_in_process(self, run: Run) -> None:
        with isolated.start(run.job.pk, run.job.attempt) as process:
            self._hold_lease(run, lambda: process.poll() is None)
            process.kill()
        # Neither changes a job that has finished.
        if self._stopping.is_set():
            run.stop()
        else:
            run.hand_back(f"Its process ended with code {process.returncode}.")

    def _hold_lease(self, run: Run, is_running: Callable[[], bool]) -> None:
        """Return once the job has ended or been cancelled, or the worker is stopping."""
        renewed_at = time.monotonic()
        while is_running() and not self._stopping.wait(0.05):
            if time.monotonic() - renewed_at > HEARTBEAT_SECONDS:
                renewed_at = time.monotonic()
                try:
                    if not run.renew_lease():
                        return
                except DATABASE_AWAY:
                    connection.close()
