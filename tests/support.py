"""Helpers that tests in several folders share."""

import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from waypost.jobs.models import Job
from waypost.jobs.queue import enqueue
from waypost.jobs.runs import Run


def require(found, what):
    """Skip where a program is missing, except in CI, which installs them all."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


def run_job(kind, **arguments):
    """Claim and run a job in this process, as a worker would, and give its finished row."""
    job = enqueue(kind, **arguments)
    Run.claim(job.pk).execute()
    job.refresh_from_db()
    assert job.status == Job.Status.SUCCEEDED, f"{job.error}\n{job.log}"
    return job


def run_queued_jobs():
    while job := Job.objects.filter(status=Job.Status.QUEUED).order_by("pk").first():
        run_job(job.kind, **job.arguments)


def race(actions):
    """Start the actions at once, each on its own connection. Gives each one's result or exception."""
    start = threading.Barrier(len(actions))

    def run(action):
        start.wait()
        try:
            return action()
        except Exception as error:
            return error
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def page_token(client, address):
    """Open a page, and give the hidden field that a browser would send with each of its forms."""
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', client.get(address, follow=True).text)[1]
    return {"csrfmiddlewaretoken": token}
