"""Running the web server and a worker side by side."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from waypost.errors import Refusal


def wait_for_stop_signal(while_alive: "subprocess.Popen[bytes] | None" = None) -> None:
    stopped = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopped.set())
    while not stopped.wait(0.2):
        if while_alive and while_alive.poll() is not None and not stopped.wait(0.5):
            raise Refusal(f"The web server stopped with code {while_alive.returncode}.")


def check_port_is_free(host: str, port: int) -> None:
    # granian shares a port with whatever already listens there, so it would not complain.
    try:
        socket.create_server((host, port), family=socket.getaddrinfo(host, port)[0][0]).close()
    except (OSError, OverflowError) as error:
        raise Refusal(f"Cannot listen on {host} port {port} ({error}). Choose another with --port.") from None


@contextmanager
def web_server(host: str, port: int, processes: int) -> Iterator["subprocess.Popen[bytes]"]:
    """Start granian, and yield once it takes connections."""
    address = socket.getaddrinfo(host, port)[0][4][0]
    options = {
        "interface": "wsgi",
        "host": address,
        "port": port,
        "workers": processes,
        "blocking-threads": settings.WEB_THREADS,
        "backpressure": 4096,
        "workers-kill-timeout": 3,
        "log-level": "error",
    }
    command = [
        sys.executable,
        "-P",
        "-m",
        "waypost.operations.web_process",
        "--respawn-failed-workers",
    ]
    command += [f"--{name}={value}" for name, value in options.items()]
    command.append("waypost.project.wsgi:application")
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "WAYPOST_WEB_PROCESSES": str(processes),
    }
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as server:
        try:
            while server.poll() is None and not _accepts_connections(str(address), port):
                time.sleep(0.05)
            yield server
        finally:
            server.terminate()


def _accepts_connections(address: str, port: int) -> bool:
    try:
        socket.create_connection((address, port), timeout=1).close()
    except OSError:
        return False
    return True
