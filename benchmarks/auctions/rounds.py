"""Two buyers bid on every spot, and a third never answers. Only the worker's own thread is timed."""

import json
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from unittest.mock import patch

from django.utils import timezone

from billboards.creatives.models import Creative
from billboards.delivery.models import Play
from billboards.inventory.models import Face
from billboards.players.models import Player
from billboards.playout.models import WonSpot
from ooh_market.advertisers.models import Advertiser
from ooh_market.programmatic.lots import ROUND
from ooh_market.programmatic.models import AuctionPolicy, BidCreative, Buyer, Win
from ooh_market.programmatic.rounds import hold_round
from ooh_market.programmatic.settling import notices_due, send_notices, settle
from waypost.core.models import Installation

SCREENS, SPOTS = 1000, 15


class Bidder(BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", -1

    def do_POST(self) -> None:
        request, here = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.headers["Host"]
        if self.path == "/silent":
            time.sleep(10)
            self.close_connection = True
            return
        notices = {name: f"http://{here}/{name}?price=${{AUCTION_PRICE}}" for name in ("nurl", "burl")}
        usual = {
            "price": int(self.path[1:]),
            "crid": "1",
            "adm": f'<img src="http://{here}/ad.png">',
        } | notices
        bids = [usual | {"id": imp["id"], "impid": imp["id"]} for imp in request["imp"]]
        self._send(json.dumps({"id": request["id"], "seatbid": [{"bid": bids}]}).encode())

    def do_GET(self) -> None:
        self._send(b"")

    def _send(self, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256


def time_a_round() -> dict[str, float]:
    Installation(legal_name="Benchmark").save()
    AuctionPolicy(wait_ms=5000).save()  # the bidders share this process
    start = (timezone.now() + timedelta(days=1)).replace(hour=10, minute=0, second=0, microsecond=0)
    with Server(("127.0.0.1", 0), Bidder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        _set_up(f"http://127.0.0.1:{server.server_port}", lambda: hold_round(start - 4 * ROUND))
        figures = {"round_seconds": _cpu_seconds(lambda: hold_round(start))}
        assert Win.objects.count() == SCREENS * SPOTS
        Play.objects.bulk_create(
            Play(
                face_id=each.face_id,
                start=each.start,
                creative_id=each.creative_id,
                seconds=10,
                stored_at=start,
            )
            for each in WonSpot.objects.all()
        )
        with patch("django.utils.timezone.now", lambda: start + 2 * ROUND):
            figures |= {"billing_seconds": _cpu_seconds(settle), "notices_seconds": 0}
            while notices_due().exists():
                figures["notices_seconds"] += _cpu_seconds(send_notices)
        assert Win.objects.filter(notice=Win.Notice.SENT).count() == SCREENS * SPOTS
        server.shutdown()
    return figures


def _set_up(address: str, show_creatives: Callable[[], object]) -> None:
    faces = Face.objects.bulk_create(
        Face(code=f"S{number}", kind=Face.Kind.DIGITAL, slots=6, weekly_impressions=500_000)
        for number in range(SCREENS)
    )
    players = [Player(face=face, token_hash=face.code, last_seen=timezone.now()) for face in faces]
    terms = {"payer": Advertiser.objects.create(name="Payer"), "is_active": True, "floor": 1}
    for price in ("5", "9"):
        Buyer.objects.create(name=price, endpoint=f"{address}/{price}", **terms)
    Player.objects.bulk_create(players[:1])
    show_creatives()
    for each in BidCreative.objects.all():
        each.creative = Creative.objects.create(
            code=f"C{each.pk}",
            file="creatives/ad.png",
            content_type="image/png",
            width=1920,
            height=1080,
            category="Food",
            owner=f"bidder:{each.pk}",
            status=Creative.Status.APPROVED,
        )
        each.save()
    Player.objects.bulk_create(players[1:])
    Buyer.objects.create(name="Silent", endpoint=f"{address}/silent", **terms)


def _cpu_seconds(action: Callable[[], object]) -> float:
    began = time.thread_time()
    action()
    return time.thread_time() - began
