"""Locationforecast on loopback. It refuses what the service's terms forbid."""

import gzip
import json
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

from django.utils import timezone
from django.utils.http import http_date

HOUR = timedelta(hours=1)


def forecast(first, symbol=lambda hour: "cloudy", degrees=lambda hour: 10, wind=lambda hour: 3):
    """Hourly for two days and then six-hourly, as the service is. The last step has readings alone."""
    steps = []
    for hour in [*range(48), *range(48, 217, 6)]:
        data = {"instant": {"details": {"air_temperature": degrees(hour), "wind_speed": wind(hour)}}}
        if hour < 48:
            data["next_1_hours"] = {"summary": {"symbol_code": symbol(hour)}}
        if hour < 216:
            data["next_6_hours"] = {"summary": {"symbol_code": "fog" if hour < 48 else symbol(hour)}}
        steps.append({"time": f"{first + hour * HOUR:%Y-%m-%dT%H:%M:%SZ}", "data": data})
    meta = {"units": {"air_temperature": "celsius", "wind_speed": "m/s"}}
    return json.dumps({"type": "Feature", "properties": {"meta": meta, "timeseries": steps}}).encode()


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address, self.requests = f"http://127.0.0.1:{self.server_port}", []
        self.status, self.headers, self.lifetime, self.versions = 200, {}, HOUR, 0
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def publish(self, body):
        self.versions += 1
        self.body, self.modified = body, http_date(1_700_000_000 + self.versions)

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        service, address = self.server, urlsplit(self.path)
        place, status = dict(parse_qsl(address.query)), service.status
        service.requests.append((place, self.headers))
        if address.path != "/weatherapi/locationforecast/2.0/compact":
            status = 404
        elif "@" not in self.headers["User-Agent"] or any(
            len(n.partition(".")[2]) > 4 for n in place.values()
        ):
            status = 403
        elif status < 300 and self.headers["If-Modified-Since"] == service.modified:
            status = 304
        body = gzip.compress(service.body) if status < 300 else b""
        self.send_response(status)
        headers = {
            "Content-Encoding": "gzip",
            "Content-Length": len(body),
            "Last-Modified": service.modified,
            "Expires": http_date((timezone.now() + service.lifetime).timestamp()),
        }
        for name, value in (headers | service.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
