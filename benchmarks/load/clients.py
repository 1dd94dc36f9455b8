"""What a screen, a traveller and an advertiser each ask for. A wrong answer raises."""

import gzip
import json
import re
import threading
import time
from html import unescape
from http.client import HTTPConnection, HTTPException, HTTPResponse
from itertools import cycle

BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
PATIENCE_SECONDS = 10
PLAYS_A_REPORT, PLAY_SECONDS = 6, 10
TRAVELLERS = 200
TRIP_LINK = re.compile(rb'href="(/trips/[^"]+list=[^"]+)"')
PORTAL_PAGES = ("/advertise/", "/advertise/faces/", "/advertise/contracts/")


class Crowd:
    """Each method makes one request, as the client whose turn `number` is."""

    def __init__(self, port: int, tokens: list[str], sessions: list[str]) -> None:
        self._port, self._tokens, self._sessions = port, tokens, sessions
        self.screens = len(tokens)
        self._connections = threading.local()
        self._etags = [""] * len(tokens)
        self._loops: list[list[dict[str, int | None]]] = [[] for _ in tokens]
        self._cookies, self._links = [""] * TRAVELLERS, [""] * TRAVELLERS

    def poll(self, number: int) -> None:
        screen = number % self.screens
        headers = {"If-None-Match": self._etags[screen], "Accept-Encoding": "gzip"}
        response, body = self._ask(f"/player/{self._tokens[screen]}/playlist.json", headers)
        if not self._etags[screen]:
            items = json.loads(gzip.decompress(body))["days"][0]["items"]
            ads = [item for item in items if "creative" in item]
            if not any(ad["flight"] for ad in ads):
                raise HTTPException("nothing is booked on it")
            ads.sort(key=lambda ad: not ad["flight"])
            self._loops[screen] = [{name: ad[name] for name in ("creative", "flight")} for ad in ads]
        self._etags[screen] = response.headers["ETag"]

    def report(self, number: int) -> None:
        screen, now = number % self.screens, time.time()
        plays = [
            ad | {"start": now - PLAY_SECONDS * back, "seconds": PLAY_SECONDS}
            for back, ad in zip(range(PLAYS_A_REPORT, 0, -1), cycle(self._loops[screen]))
        ]
        _, body = self._ask(f"/player/{self._tokens[screen]}/plays", {}, json.dumps({"plays": plays}))
        if (receipt := json.loads(body))["stored"] != len(plays):
            raise HTTPException(f"plays were not stored: {set(receipt['set_aside'].values())}")

    def trip_list(self, number: int) -> None:
        traveller = number % TRAVELLERS
        response, page = self._ask("/", {"Cookie": self._cookies[traveller]})
        given = [each.partition(";")[0] for each in response.headers.get_all("Set-Cookie", [])]
        self._cookies[traveller] = self._cookies[traveller] or "; ".join(given)
        links = TRIP_LINK.findall(page)
        self._links[traveller] = unescape(links[number % len(links)].decode())

    def trip_click(self, number: int) -> None:
        traveller = (number + TRAVELLERS // 2) % TRAVELLERS  # who saw their list a while ago
        self._ask(self._links[traveller], {"Cookie": self._cookies[traveller]})

    def portal_page(self, number: int) -> None:
        self._ask(
            PORTAL_PAGES[number % len(PORTAL_PAGES)], {"Cookie": self._sessions[number % len(self._sessions)]}
        )

    def _ask(self, path: str, headers: dict[str, str], body: str | None = None) -> tuple[HTTPResponse, bytes]:
        """Connections are few and kept open, as a proxy's are."""
        if not hasattr(self._connections, "own"):
            self._connections.own = HTTPConnection("127.0.0.1", self._port, timeout=PATIENCE_SECONDS)
        connection = self._connections.own
        try:
            connection.request("POST" if body else "GET", path, body, {"User-Agent": BROWSER} | headers)
            response = connection.getresponse()
            content = response.read()
        except (OSError, HTTPException):
            connection.close()
            raise
        if response.status not in (200, 304):
            raise HTTPException(f"status {response.status}")
        return response, content
