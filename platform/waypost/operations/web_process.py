"""granian, ending with whatever started it. An orphan would hold the port against the next start."""

import multiprocessing
import os
import signal
import sys
from threading import Thread


def end_with_supervisor() -> None:
    """For granian's workers, which outlive it if it is killed."""
    if supervisor := multiprocessing.parent_process():

        def watch() -> None:
            supervisor.join()
            os._exit(1)

        Thread(target=watch, daemon=True).start()


def _stop_when_input_closes() -> None:
    # `serve` holds the other end of this pipe, and the system closes it however `serve` ends.
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    from granian.cli import entrypoint

    Thread(target=_stop_when_input_closes, daemon=True).start()
    entrypoint()
