"""Waypost and the servers that it uses, as real processes on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psycopg

from tests.support import require

ROOT = Path(__file__).parents[1]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=60, pause=0.1):
    """What `check` gives once it is true. A server that is still starting counts as not yet."""
    deadline = time.monotonic() + seconds
    while True:
        with suppress(OSError, psycopg.OperationalError):
            if result := check():
                return result
        assert time.monotonic() < deadline, f"not true after {seconds} s"
        time.sleep(pause)


class Process:
    """A program in a process group of its own, so that it and its children can be ended together."""

    def __init__(self, command, **options):
        self.command, self.options = [str(part) for part in command], options
        self.log = tempfile.NamedTemporaryFile(suffix=".log")  # noqa: SIM115
        self.start()

    def start(self):
        self.popen = subprocess.Popen(
            self.command, stdout=self.log, stderr=self.log, start_new_session=True, **self.options
        )

    @property
    def output(self):
        return Path(self.log.name).read_text()

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.popen.pid, number)
        return self.popen.wait(30)

    def kill(self):
        self.signal(signal.SIGKILL)


class Postgres(Process):
    def __init__(self):
        on_path = shutil.which("initdb")
        found = (
            [Path(on_path).resolve()] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        )
        programs = require(found, "PostgreSQL's server programs")[-1].parent
        self.folder, port = tempfile.mkdtemp(prefix="waypost-postgres-"), free_port()
        as_user = {"cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            as_user["user"] = "postgres"
            shutil.chown(self.folder, "postgres")
        initdb = [
            programs / "initdb",
            "-D",
            "data",
            "-U",
            "waypost",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
        ]
        subprocess.run([*initdb, "--locale=C.UTF-8"], check=True, capture_output=True, **as_user)
        self.address = f"postgres://waypost@127.0.0.1:{port}"
        # -F skips fsync, which matters when the machine dies, not when a process does.
        options = ["-D", "data", "-p", port, "-h", "127.0.0.1", "-k", "", "-F"]
        super().__init__([programs / "postgres", *options], **as_user)

    def start(self):
        def is_up():
            if self.popen.poll() is not None:  # a killed server's children may still hold its memory
                Process.start(self)
            with psycopg.connect(f"{self.address}/postgres"):
                return True

        super().start()
        eventually(is_up)

    def new_database(self):
        name = f"waypost_{time.monotonic_ns()}"
        with psycopg.connect(f"{self.address}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.address}/{name}"

    def remove(self):
        self.signal(signal.SIGQUIT)
        shutil.rmtree(self.folder)


class Redis(Process):
    def __init__(self):
        program, port = require(shutil.which("redis-server"), "redis-server on the PATH"), free_port()
        self.address = f"redis://127.0.0.1:{port}/0"
        super().__init__([program, "--bind", "127.0.0.1", "--port", port, "--save", ""])
        eventually(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)


class Site:
    """An installation with the product's own settings, used through its command."""

    def __init__(self, folder, command=(sys.executable, ROOT / "manage.py"), **variables):
        ours = ("WAYPOST_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "PYTHONPATH")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.folder, self.command, self.started = Path(folder), [str(part) for part in command], []
        self.environment = inherited | {"WAYPOST_DATA": str(folder), "WAYPOST_MAP_TILES": ""} | variables

    def run(self, *arguments, succeeds=True):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.environment, cwd=self.folder.parent, capture_output=True, text=True, timeout=400
        )
        assert (done.returncode == 0) == succeeds, done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout if succeeds else done.stderr

    def python(self, code):
        """Run code in the installation, with every model imported, and give what it prints."""
        return self.run("shell", "-v0", "-c", code).strip()

    def start(self, *arguments):
        self.started.append(
            Process([*self.command, *arguments], env=self.environment, cwd=self.folder.parent)
        )
        return self.started[-1]

    def serve(self, *arguments):
        port = free_port()
        server = self.start("serve", "--port", port, *arguments)
        server.address = f"http://127.0.0.1:{port}"
        eventually(lambda: "/admin/" in server.output or server.popen.poll() is not None, 120)
        assert server.popen.poll() is None, server.output
        return server

    def stop(self):
        for process in self.started:
            process.kill()
