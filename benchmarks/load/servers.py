"""Waypost's processes, and the memory that they take. It reads /proc, so it needs Linux."""

import os
import re
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

MANAGE = Path(__file__).parents[2] / "manage.py"
IGNORED = ("WAYPOST_DEMO", "WAYPOST_PUBLIC_ADDRESS", "WAYPOST_STORAGE", "DJANGO_SETTINGS_MODULE")


class Site:
    def __init__(self, folder: Path) -> None:
        inherited = {name: value for name, value in os.environ.items() if name not in IGNORED}
        self._environment = inherited | {"WAYPOST_DATA": str(folder)}

    def run(self, *arguments: str) -> None:
        subprocess.run(
            [sys.executable, MANAGE, *arguments], env=self._environment, stdout=sys.stderr, check=True
        )

    @contextmanager
    def started(self, *arguments: str) -> Iterator[int]:
        """Gives the process's id, once it has said that it is running."""
        command = [sys.executable, str(MANAGE), *arguments]
        with subprocess.Popen(
            command, env=self._environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            try:
                assert process.stdout
                if "is running" not in (greeting := process.stdout.readline()):
                    raise RuntimeError(f"{arguments[0]} did not start: {greeting}")
                threading.Thread(target=sys.stderr.writelines, args=[process.stdout], daemon=True).start()
                yield process.pid
            finally:
                process.terminate()

    @contextmanager
    def serving(self, processes: int) -> Iterator[tuple[int, int]]:
        """Gives the port and the process's id."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        with self.started("serve", "--no-worker", f"--port={port}", f"--processes={processes}") as pid:
            yield port, pid


class Memory:
    """The highest proportional set size of each named process with its descendants, over a `with` block."""

    def __init__(self, process_trees: dict[str, int]) -> None:
        self._trees = process_trees
        self._peaks = dict.fromkeys(process_trees, 0.0)
        self._done = threading.Event()
        self._sampler = threading.Thread(target=self._sample)

    def __enter__(self) -> "Memory":
        self._sampler.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._done.set()
        self._sampler.join()

    def figures(self) -> dict[str, float]:
        return {f"{name}_mb": peak for name, peak in self._peaks.items()}

    def _sample(self) -> None:
        while not self._done.wait(2):
            for name, pid in self._trees.items():
                with suppress(FileNotFoundError, ProcessLookupError):  # one ended while it was being read
                    self._peaks[name] = max(self._peaks[name], _megabytes(pid))


def wait_for_a_child(pid: int) -> None:
    deadline = time.monotonic() + 30
    while not _children(pid):
        if time.monotonic() > deadline:
            raise RuntimeError("No training job has started.")
        time.sleep(0.1)


def _megabytes(pid: int) -> float:
    sizes = re.findall(r"^Pss: +(\d+) kB", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
    return sum(map(int, sizes)) / 1024 + sum(map(_megabytes, _children(pid)))


def _children(parent: int) -> list[int]:
    children = []
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(FileNotFoundError, ProcessLookupError):
            if f"\nPPid:\t{parent}\n" in status.read_text():
                children.append(int(status.parent.name))
    return children
