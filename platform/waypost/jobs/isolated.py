"""A fresh process for one training job: torch and numba survive neither a fork nor a cancelled thread."""

import os
import subprocess
import sys
import threading

import django


def start(job_id: int, attempt: int) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(job_id), str(attempt)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        # One thread by default, so that pages keep a core. Operators may raise it.
        env={"OMP_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        # Out of Ctrl-C's reach. Not a new session: with autogroups, niceness counts only within one.
        process_group=0,
    )


def _exit_with_worker() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the worker's end closes, however it died
    os._exit(1)


def _main(job_id: int, attempt: int) -> None:
    threading.Thread(target=_exit_with_worker, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(5)  # a third of a page's share; much less, and a busy machine would never finish training
    django.setup()
    from waypost.jobs.models import Job
    from waypost.jobs.runs import Run

    Run(Job.objects.get(pk=job_id, attempt=attempt)).execute()


if __name__ == "__main__":
    _main(*map(int, sys.argv[1:]))
