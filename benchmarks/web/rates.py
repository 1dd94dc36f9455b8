"""Requests a second through the real server, in turns with the bare view."""

import re
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice

from billboards.inventory.models import Face
from billboards.planning.weeks import reschedule
from billboards.players.tokens import add_player
from waypost.operations.serving import web_server

BROWSER = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
)
SCREENS, VISITORS = 1000, 20
TURNS, REQUESTS_A_TURN = 8, 250

Request = tuple[str, dict[str, str]]


class Server:
    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port)

    def get(self, path: str, headers: dict[str, str]) -> tuple[dict[str, str], str]:
        self._connection.request("GET", path, headers={"User-Agent": BROWSER} | headers)
        response = self._connection.getresponse()
        body = response.read().decode()
        if response.status not in (200, 304):
            raise RuntimeError(f"{path} answered {response.status}")
        cookies = "; ".join(each.partition(";")[0] for each in response.headers.get_all("Set-Cookie", []))
        return {"Cookie": cookies, "If-None-Match": response.headers.get("ETag", "")}, body

    def visitor(self, number: int, clicks: int) -> dict[str, str]:
        """The cookie of a new visitor who has clicked so many trips on the home page."""
        cookie: dict[str, str] = {}
        for click in range(clicks):
            remembered, page = self.get("/", cookie)
            cookie = cookie or {"Cookie": remembered["Cookie"]}
            links = re.findall(r'href="(/trips/[^"]+list=[^"]+)"', page)
            self.get(links[(number + click) % len(links)], cookie)
        return cookie

    def beside_bare(self, requests: list[Request]) -> tuple[float, float]:
        """The rate of these requests in rotation, and the bare view's."""
        streams: list[Iterator[Request]] = [cycle(requests), cycle([("/bare/", {})])]
        seconds = [0.0, 0.0]
        for _ in range(TURNS):
            for side, stream in enumerate(streams):
                started = time.perf_counter()
                for request in islice(stream, REQUESTS_A_TURN):
                    self.get(*request)
                seconds[side] += time.perf_counter() - started
        return TURNS * REQUESTS_A_TURN / seconds[0], TURNS * REQUESTS_A_TURN / seconds[1]


@contextmanager
def serving() -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with web_server("127.0.0.1", port, processes=1):
        server = Server(port)
        server.get("/bare/", {})
        yield server


def trip_page() -> dict[str, float]:
    """The home page, personalised and logged, for visitors who have each clicked a trip."""
    with serving() as server:
        rate, bare = server.beside_bare([("/", server.visitor(number, 1)) for number in range(VISITORS)])
    return {"trip_page_vs_bare": rate / bare, "trip_pages_a_second": rate, "bare_pages_a_second": bare}


def ad_decision() -> dict[str, float]:
    """Every screen in turn, each having called before. The figure is the lower of a poll's and VAST's."""
    missing = range(SCREENS - Face.objects.screens().count())
    reschedule(
        Face.objects.bulk_create(Face(code=f"MORE-{n}", kind=Face.Kind.DIGITAL, slots=6) for n in missing)
    )
    addresses = [f"/player/{add_player(face)[1]}/" for face in Face.objects.screens()]
    figures: dict[str, float] = {}
    with serving() as server:
        for name, file in (("poll", "playlist.json"), ("vast", "vast.xml")):
            requests = [(each + file, server.get(each + file, {})[0]) for each in addresses]
            rate, bare = server.beside_bare(requests)
            figures |= {f"{name}_vs_bare": rate / bare, f"{name}_requests_a_second": rate}
    return figures | {"ad_decision_vs_bare": min(figures["poll_vs_bare"], figures["vast_vs_bare"])}
