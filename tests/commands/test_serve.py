import json
import os
import re
import signal
import socket
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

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


@pytest.mark.parametrize("killed", ["serve", "granian"])
def test_nothing_holds_the_port_once_its_parent_is_killed(new_site, killed):
    server = new_site().serve("--no-worker")
    urlopen(f"{server.address}/player/")
    pid = server.popen.pid
    if killed == "granian":
        [pid] = map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())
    os.kill(pid, signal.SIGKILL)

    def is_free():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", int(server.address.rpartition(":")[2]))) != 0

    eventually(is_free, 30)


SCREEN_KEY_AND_PLAYER = """
from billboards.players.tokens import add_player
from waypost.api.models import SCOPES
screen = Face.objects.create(code="S1", kind="digital", slots=6)
owner = User.objects.create(email="owner@example.com", role="owner")
key = ApiKey(name="Chunks", scopes=list(dict(SCOPES)), created_by=owner).issue()
print(screen.pk, key, add_player(screen)[1])
"""


def test_a_chunked_body_is_read_like_any_other_unless_it_is_too_large_or_cut_off(new_site):
    site = new_site()
    face, key, token = site.python(SCREEN_KEY_AND_PLAYER).split()
    address = site.serve("--no-worker").address

    def send(method, path, *chunks):
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        return json.load(urlopen(Request(address + path, iter(chunks), headers, method=method)))

    assert send("PATCH", f"/api/v1/faces/{face}/", b'{"name": ', b'"Harbour"}')["name"] == "Harbour"
    assert list(send("POST", f"/player/{token}/plays", b'{"plays"', b': ["nonsense"]}')["set_aside"]) == ["0"]
    with pytest.raises(HTTPError) as refused:
        send("POST", f"/player/{token}/plays", b" " * (41 << 16))
    assert (refused.value.code, json.load(refused.value)["code"]) == (413, "too_large")

    def begin(request, content_type, rest):
        connection = socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])), 20)
        head = f"{request} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {key}\r\n"
        connection.sendall(f"{head}Content-Type: {content_type}\r\n{rest}".encode())
        return connection

    chunked, upload = "Transfer-Encoding: chunked\r\n\r\n", "multipart/form-data; boundary=x"
    part = '--x\r\nContent-Disposition: form-data; name="kind"\r\n\r\nfaces\r\n--x'
    for request, content_type, rest, answer in (
        (f"PATCH /api/v1/faces/{face}/", "application/json", f"{chunked}0\r\n\r\n", b"cut off"),
        ("POST /api/v1/imports/", upload, f"{chunked}{len(part):x}\r\n{part}\r\n0\r\n\r\n", b"cut off"),
        ("POST /api/v1/imports/", upload, f"{chunked}{len(part) + 2:x}\r\n{part}--\r\n0\r\n\r\n", b"No file"),
    ):
        with begin(request, content_type, f"Connection: close\r\n{rest}") as connection:
            assert answer in connection.makefile("rb").read()

    with begin("POST /api/v1/faces/", "application/json", "Content-Length: 99\r\n\r\n[]") as stalled:
        assert send("POST", "/api/v1/faces/", b"[]")["new"] == 0
        stalled.shutdown(socket.SHUT_WR)
        assert b"200 OK" not in stalled.recv(100)


def test_a_public_installation_passes_djangos_deployment_checks(new_site):
    site = new_site(WAYPOST_PUBLIC_ADDRESS="https://media.example.com")
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING")
