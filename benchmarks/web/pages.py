"""The time of every page in the menus, and of each site's main pages."""

import statistics
import time
from collections.abc import Iterator
from datetime import timedelta

from django.test import Client, RequestFactory
from django.urls import reverse

from benchmarks.web.rates import BROWSER
from billboards.inventory.models import Face
from etourism.catalogue.models import Trip
from waypost.accounts.models import User
from waypost.core.discovery import discover
from waypost.core.models import Installation
from waypost.project.api.models import SCOPES, ApiKey
from waypost.project.console.navigation import sidebar
from waypost.project.demo.logins import ADVERTISERS, OPERATOR

REPEATS = 5
API_LISTS = ("faces", "contracts", "creatives", "audience-counts", "plays", "invoices", "trips", "clicks")


def time_pages() -> dict[str, float]:
    """Median seconds by address, once its caches are warm."""
    return {name: _median_seconds(client, path) for name, client, path in _pages()}


def _pages() -> Iterator[tuple[str, Client, str]]:
    owner, advertiser = (User.objects.get(email=login.email) for login in (OPERATOR, ADVERTISERS[0]))
    staff, buyer, traveller = _client(owner), _client(advertiser), _client(None)
    discover("admin")  # the menus are empty until then
    request = RequestFactory().get("/")
    request.user = owner
    for path in [item["link"] for group in sidebar(request) for item in group["items"]] + [
        "/admin/find/?q=mission"
    ]:
        yield path, staff, path

    screen, trip = Face.objects.screens().earliest("code"), Trip.objects.earliest("pk")
    for name in ("screen_forecast", "screen_schedule"):
        yield name, staff, reverse(f"admin:{name}", args=[screen.pk])
    for name in ("home", "browse", "recommended", "plan_for_me", "contracts", "invoices"):
        yield f"portal:{name}", buyer, reverse(f"portal:{name}")
    yield "portal:face", buyer, reverse("portal:face", args=[screen.pk])
    yield "trips:trip", traveller, trip.get_absolute_url()
    for path in ("/", "/?q=diving", "/?page=2"):
        yield path, traveller, path

    secret = ApiKey(name="Benchmark", scopes=[scope for scope, _ in SCOPES], created_by=owner).issue()
    system, today = _client(None, authorization=f"Bearer {secret}"), Installation.current().today()
    for name in API_LISTS:
        yield f"api:{name}", system, f"/api/v1/{name}/"
    days = f"first={today - timedelta(days=3)}&last={today + timedelta(days=3)}"
    for name in ("availability", "forecasts", "schedules", "delivery"):
        yield f"api:{name}", system, f"/api/v1/{name}/?{days}"


def _client(user: User | None, **headers: str) -> Client:
    client = Client(headers={"host": "localhost", "user-agent": BROWSER} | headers)
    if user:
        client.force_login(user)
    return client


def _median_seconds(client: Client, path: str) -> float:
    times = []
    for _ in range(1 + REPEATS):
        started = time.perf_counter()
        response = client.get(path, follow=True)
        times.append(time.perf_counter() - started)
        if response.status_code != 200:
            raise RuntimeError(f"{path} answered {response.status_code}")
    return statistics.median(times[1:])
