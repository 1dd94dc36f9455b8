import os
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.management import BaseCommand

from waypost.console import first_run
from waypost.core.models import Installation
from waypost.jobs.worker import Worker
from waypost.operations import serving


class Command(BaseCommand):
    help = "Run the web server and a worker."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.allow_abbrev = False  # --demo is read before the settings load, by its full name
        parser.add_argument(
            "--demo", action="store_true", help="serve generated data, kept in its own folder"
        )
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--processes", type=int, default=1, help="web processes")
        parser.add_argument("--no-worker", action="store_true", help="leave jobs to `waypost worker`")

    def handle(
        self, *args: Any, host: str, port: int, processes: int, no_worker: bool, **options: Any
    ) -> None:
        serving.check_port_is_free(host, port)
        address = self._announce_address(host, port)
        logins = []
        if settings.DEMO:
            from waypost.demo.build import prepare_demo

            logins = prepare_demo()
        with serving.web_server(host, port, processes) as server, nullcontext() if no_worker else Worker():
            self.stdout.write("Waypost is running. Ctrl-C stops it.\n\n")
            for site, path in (
                ("Trip site", "/"),
                ("Advertiser portal", "/advertise/"),
                ("Admin", "/admin/"),
            ):
                self.stdout.write(f"  {site:<18} {address}{path}")
            self.stdout.write("")
            for login in logins:
                self.stdout.write(f"  {login.who:<18} {login.email}  password: {login.password}")
            if first_run.is_pending():
                self.stdout.write(f"  Make the first account at {address}{first_run.path()}")
            self.stdout.flush()
            serving.wait_for_stop_signal(while_alive=server)

    def _announce_address(self, host: str, port: int) -> str:
        """Tell this process, and those that it starts, where the site is."""
        name = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        settings.LOCAL_ADDRESS = os.environ["WAYPOST_LOCAL_ADDRESS"] = f"http://{name}:{port}"
        public_name = urlsplit(Installation.current().public_address).hostname or name
        os.environ["WAYPOST_HOSTS"] = ",".join([name, public_name, *settings.ALLOWED_HOSTS])
        return settings.PUBLIC_ADDRESS or settings.LOCAL_ADDRESS
