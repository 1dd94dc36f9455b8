"""A bidder on loopback, and a screen to sell to it."""

import json
import threading
import time
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from urllib.parse import parse_qsl, urlsplit

from django.utils import timezone
from PIL import Image

from billboards.delivery.plays import PlayReport, record_plays
from billboards.players.models import Player
from billboards.players.tokens import add_player
from ooh_market.programmatic import creatives
from ooh_market.programmatic.lots import ROUND
from ooh_market.programmatic.models import BidCreative, Buyer, Win
from ooh_market.programmatic.rounds import hold_round
from tests.billboards.support import at
from tests.factories import make_advertiser, make_screen

START = at(1, 10)
BEFORE = START - timedelta(minutes=8)
BILLING = (
    "/bill?auction=${AUCTION_ID}&imp=${AUCTION_IMP_ID}&price=${AUCTION_PRICE}&times=${AUCTION_MULTIPLIER}"
)


def png(size=(320, 180)):
    Image.new("RGB", size, "teal").save(stored := BytesIO(), "PNG")
    return stored.getvalue()


class Handler(BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", -1

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.headers.append(self.headers)
        self.send(self.server.answer(request))

    def do_GET(self):
        self.server.gets.append(self.path)
        self.send(self.server.pages.get(urlsplit(self.path).path, (204, b"")))

    def send(self, answer):
        """A body, a status with a body and headers, or a function that does as it likes."""
        if callable(answer):
            self.close_connection = True
            return answer(self)
        status, body, *headers = answer if isinstance(answer, tuple) else (200, answer)
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for header in [("Content-Length", len(body)), *headers]:
            self.send_header(*header)
        self.end_headers()
        return self.wfile.write(body)

    def log_message(self, *_):
        pass


class Bidder(ThreadingHTTPServer):
    """Bids `price` on every spot. `fields` join each bid."""

    request_queue_size = 128

    def __init__(self, price=9.43, **fields):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.address = f"http://{self.host}"
        self.price, self.fields, self.stopping = price, fields, threading.Event()
        self.requests, self.headers, self.gets, self.pages = [], [], [], {"/ad.png": png()}
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def answer(self, request):
        usual = {
            "price": self.price,
            "crid": "c1",
            "adomain": [f"brand{self.server_port}.example"],
            "adm": f'<a href="x"><img src="{self.address}/ad.png?for=${{AUCTION_ID}}"></a>',
            "nurl": f"{self.address}/win?price=${{AUCTION_PRICE}}",
            "lurl": f"{self.address}/loss?code=${{AUCTION_LOSS}}&price=${{AUCTION_PRICE}}",
            "burl": f"{self.address}{BILLING}&at=${{AUCTION_IMP_TS}}",
        }
        bids = [{"id": imp["id"], "impid": imp["id"]} | usual | self.fields for imp in request["imp"]]
        return {"id": request["id"], "cur": request["cur"][0], "seatbid": [{"seat": "7", "bid": bids}]}

    def heard(self, path):
        parts = [each for each in map(urlsplit, self.gets) if each.path == path]
        return [dict(parse_qsl(each.query, keep_blank_values=True)) for each in parts]

    def silence(self, handler):
        self.stopping.wait(20)

    def trickle(self, handler):
        handler.connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
        while not self.stopping.wait(0.02):
            handler.connection.sendall(b" ")

    def handle_error(self, *_):
        """Waypost hangs up on those that are slow."""

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()


def make_buyer(bidder, **fields):
    usual = {
        "name": f"Buyer {bidder.server_port}",
        "endpoint": f"{bidder.address}/bid",
        "is_active": True,
        "floor": 2,
    }
    return Buyer.objects.create(payer=fields.pop("payer", None) or make_advertiser(), **usual | fields)


def screen(**fields):
    """A play on it is worth 14.2 impressions. Its player's address is `player`."""
    face = make_screen(
        **{"weekly_impressions": 852 * 168 * 6, "pixel_width": 320, "pixel_height": 180} | fields
    )
    player, token = add_player(face)
    Player.objects.filter(pk=player.pk).update(last_seen=START + timedelta(days=400))
    face.player = f"/player/{token}/"
    return face


def fetch():
    creatives.fetch_waiting(time.monotonic() + 10)


def get_approved(*categories):
    """By a round in which the buyers first show their creatives. The categories are theirs, in order."""
    hold_round(START - 4 * ROUND)
    fetch()
    for wanted, category in zip(BidCreative.objects.order_by("buyer_id"), categories, strict=True):
        creatives.approve(wanted, category)


def wins():
    return list(Win.objects.select_related("spot__face", "auction").order_by("start", "pk"))


def play(*won):
    for win in won:
        assert win.start < timezone.now()
        record_plays(win.spot.face, [PlayReport(win.spot.creative_id, win.start, win.spot.face.spot_seconds)])
