"""Clients that keep booking, reporting plays and clicking, and that retry as real ones do."""

import json
import re
import threading
from datetime import UTC, datetime, timedelta
from http.client import HTTPException
from itertools import count
from urllib.error import HTTPError
from urllib.request import HTTPCookieProcessor, Request, build_opener, urlopen

from tests.factories import day
from tests.processes import eventually

BROWSER = {"User-Agent": "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36"}
MOST_ROUNDS = 3000

SET_UP = """
from waypost.api.models import SCOPES
from billboards.players.tokens import add_player
owner = User.objects.create_superuser("owner@example.com")
Advertiser.objects.create(name="Load")
Face.objects.bulk_create(Face(code=f"L{n}", rate=70) for n in range(4))
screen = Face.objects.create(code="SCREEN", kind="digital", slots=6)
Creative.objects.create(code="HOUSE", is_house=True, status="approved")
Trip.objects.bulk_create(Trip(code=f"T{n}", name=f"Trip {n}") for n in range(20))
print(ApiKey(name="Load", scopes=list(dict(SCOPES)), created_by=owner).issue(), add_player(screen)[1])
"""

STORED = """
import json
print(json.dumps({
    "holds": list(Contract.objects.filter(status="hold").values_list("pk", flat=True)),
    "plays": Play.objects.count(),
    "delivered": sum(DailyDelivery.objects.values_list("plays", flat=True)),
    "clicked_lists": list(Click.objects.values_list("served_list", flat=True)),
}))
"""


class Load:
    def __init__(self, site, address, secret):
        self.site, self.address, self.secret = site, address, secret
        self.holds, self.plays, self.clicked_lists, self.failures = [], [], [], 0
        self._stopping = threading.Event()
        self._morning = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=20)
        self._threads = [
            threading.Thread(target=self._keep_at, args=[each])
            for each in (self._book, self._play, self._click)
        ]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *error):
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def api(self, path, body=None, **headers):
        headers |= {"Authorization": f"Bearer {self.secret}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body, default=str).encode()
        return json.load(urlopen(Request(f"{self.address}/api/v1/{path}", data, headers), timeout=30))

    def wait_for_progress(self):
        """Until each kind of client has had more of its work acknowledged."""
        done = [(each, len(each)) for each in (self.holds, self.plays, self.clicked_lists)]
        eventually(lambda: all(len(each) > before + 1 for each, before in done), 90)

    def check_nothing_was_lost_or_doubled(self):
        stored = json.loads(self.site.python(STORED))
        assert sorted(stored["holds"]) == sorted(self.holds)
        assert stored["plays"] == stored["delivered"] == len(self.plays)
        assert set(self.clicked_lists) <= set(stored["clicked_lists"])
        assert len(set(stored["clicked_lists"])) == len(stored["clicked_lists"])

    def _keep_at(self, action):
        for number in range(MOST_ROUNDS):
            for tries in count():
                try:
                    action(number)
                    break
                except (OSError, HTTPException):
                    self.failures += 1
                    if self._stopping.wait(0.3) and tries > 100:
                        return
            if self._stopping.wait(0.2):
                return

    def _book(self, number):
        # Every week of a face is asked for twice, under different keys: the second must be refused.
        week, face = divmod(number // 2, 4)
        line = {"face": f"L{face}", "start": day(2 + 7 * week), "end": day(8 + 7 * week)}
        try:
            hold = self.api(
                "holds/", {"advertiser": 1, "lines": [line]}, **{"Idempotency-Key": f"order-{number}"}
            )
        except HTTPError as error:
            if error.code != 409 or number % 2 == 0:
                raise
        else:
            if number % 2 == 0:
                self.holds.append(hold["id"])

    def _play(self, number):
        play = {"creative": "HOUSE", "start": self._morning + timedelta(seconds=10 * number), "seconds": 10}
        self.api("plays/", {"face": "SCREEN", "plays": [play]})
        self.plays.append(number)

    def _click(self, number):
        browser = build_opener(HTTPCookieProcessor())
        home = browser.open(Request(self.address, headers=BROWSER), timeout=30).read().decode()
        link = re.search(r'href="(/trips/[^"]+list=(\d+))', home)
        browser.open(Request(self.address + link[1], headers=BROWSER), timeout=30).read()
        self.clicked_lists.append(int(link[2]))
