"""What a screen, a traveller and an advertiser each ask for. A wrong answer raises."""

import gzip
import json
import re
import threading
import time
from html import unescape
from http.client import HTTPConnection, HTTPException, HTTPResponse

BROWSER = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"
PATIENCE_SECONDS = 10
PLAYS_A_REPORT, PLAY_SECONDS = 6, 10
TRAVELLERS = 200
TRIP_LINK = re.compile(rb'href="(/trips/[^"]+list=[^"]+)"')
PORTAL_PAGES = ("/advertise/", "/advertise/faces/", "/advertise/contracts/")


class Crowd:
    """Each method makes one request, as the client whose turn `number` is."""

    def __init__(self, port: int, tokens: list[str], house_creative: int, sessions: list[str]) -> None:
        self._port, self._tokens, self._sessions = port, tokens, sessions
        self._connections = threading.local()
        self._etags = [""] * len(tokens)
        self._showing = [{"creative": house_creative, "flight": None} for _ in tokens]
        self._cookies, self._links = [""] * TRAVELLERS, [""] * TRAVELLERS

    def poll(self, number: int) -> None:
        screen = number % len(self._tokens)
        headers = {"If-None-Match": self._etags[screen], "Accept-Encoding": "gzip"}
        response, body = self._ask(f"/player/{self._tokens[screen]}/playlist.json", headers)
        if not self._etags[screen]:
            items = json.loads(gzip.decompress(body))["days"][0]["items"]
            if sold := next((item for item in items if item.get("flight")), None):
                self._showing[screen] = {"creative": sold["creative"], "flight": sold["flight"]}
        self._etags[screen] = response.headers["ETag"]

    def report(self, number: int) -> None:
        screen, now = number % len(self._tokens), time.time()
        plays = [
            self._showing[screen] | {"start": now - PLAY_SECONDS * back, "seconds": PLAY_SECONDS}
            for back in range(PLAYS_A_REPORT, 0, -1)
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
