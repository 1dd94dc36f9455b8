import json
import re
import signal
import socket
from urllib.request import urlopen

import pytest

from tests.processes import eventually


def test_an_empty_installation_has_no_account_and_stops_whole_on_ctrl_c(new_site):
    site = new_site()
    server = site.serve()
    eventually(lambda: json.load(urlopen(f"{server.address}/healthz"))["status"] == "ok")
    assert "password" not in server.output
    welcome = urlopen(eventually(lambda: re.search(r"http\S+/setup/\S+", server.output))[0])
    assert "default-src 'self'" in welcome.headers["Content-Security-Policy"]
    assert (site.folder / "secret_key").stat().st_mode & 0o077 == 0
    port = int(server.address.rpartition(":")[2])
    assert "Choose another with --port" in site.run("serve", "--port", port, succeeds=False)

    assert server.signal(signal.SIGINT) == 0
    assert "Traceback" not in server.output
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_a_public_installation_passes_djangos_deployment_checks(new_site):
    site = new_site(WAYPOST_PUBLIC_ADDRESS="https://media.example.com")
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING")
