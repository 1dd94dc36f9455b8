"""The time of every page that links lead to on the three sites, and of every list in the API."""

import re
from collections import deque
from collections.abc import Iterator
from datetime import timedelta
from html import unescape
from urllib.parse import urlsplit

from django.contrib import admin
from django.test import Client
from django.urls import is_valid_path, reverse

from benchmarks.timing import Seconds, timed
from benchmarks.web.rates import BROWSER
from ooh_market.advertisers.models import Advertiser
from waypost.accounts.models import User
from waypost.api.base import router
from waypost.api.models import SCOPES, ApiKey
from waypost.core.models import Installation
from waypost.demo.logins import ADVERTISERS, OPERATOR

REPEATS = 5
LINK = re.compile(r'<a\s[^>]*?href="(/[^"#]*)')
# No link leads to these.
ADMIN_SEARCHES = ("/admin/find/?q=mission", "/admin/find/?q=nothing-has-this-name")
PORTAL_SEARCHES = ("/advertise/faces/?order=price", "/advertise/faces/?include_taken=on&text=mission")
TRIP_SEARCHES = ("/?q=diving", "/?q=divng&sort=price", "/?page=2", "/de/", "/de/?q=tauchen")

Page = tuple[str, Client, str]
"""A name that is the same in every installation, who asks, and the address."""


def time_pages(only: str = "") -> dict[str, Seconds]:
    return {name: time_page(client, path) for name, client, path in pages() if re.search(only, name)}


def pages() -> Iterator[Page]:
    owner, advertiser = (User.objects.get(email=login.email) for login in (OPERATOR, ADVERTISERS[0]))
    staff, buyer, traveller = client_of(owner), client_of(advertiser), client_of(None)
    home = reverse("admin:index")  # which also fills the admin's registry
    lists = [f"{home}{model._meta.app_label}/{model._meta.model_name}/" for model in admin.site._registry]
    yield from _linked(staff, "admin", [home, *lists])
    yield from _linked(buyer, "portal", [reverse("portal:home")])
    yield from _linked(traveller, "trips", ["/"])
    for client, paths in ((staff, ADMIN_SEARCHES), (buyer, PORTAL_SEARCHES), (traveller, TRIP_SEARCHES)):
        yield from ((path, client, path) for path in paths)
    yield from _api_lists(owner)


def _linked(client: Client, site: str, starts: list[str]) -> Iterator[Page]:
    """The first page that is found of each view. Downloads are not pages."""
    waiting, seen = deque(starts), set()
    while waiting:
        path = waiting.popleft()
        view = is_valid_path(urlsplit(path).path)  # another language's address is not, to Django
        if not view or view.namespace != site or view.view_name in seen:
            continue
        seen.add(view.view_name)
        response = client.get(path)
        if response.status_code >= 400:
            raise RuntimeError(f"{path} is linked to, and answered {response.status_code}")
        if response.status_code == 200 and response["Content-Type"].startswith("text/html"):
            yield view.view_name, client, path
            waiting.extend(map(unescape, LINK.findall(response.text)))


def _api_lists(owner: User) -> Iterator[Page]:
    secret = ApiKey(name="Benchmark", scopes=[scope for scope, _ in SCOPES], created_by=owner).issue()
    system, today = client_of(None, authorization=f"Bearer {secret}"), Installation.current().today()
    days = f"?first={today - timedelta(days=3)}&last={today + timedelta(days=3)}"
    queries = dict.fromkeys(("availability", "forecasts", "schedules", "delivery", "rate-card"), days)
    flight = f"first={today + timedelta(weeks=2)}&last={today + timedelta(weeks=6)}"
    queries["recommendations"] = f"?advertiser={Advertiser.objects.earliest('pk').pk}&{flight}"
    year = f"?first={today - timedelta(days=364)}&last={today}"
    queries |= {"profit": year, "months": year}
    queries["statement-lines"] = f"{year}&payer={Advertiser.objects.earliest('pk').pk}"
    for name, resource, _ in router.registry:
        if hasattr(resource, "list"):
            yield f"api:{name}", system, f"/api/v1/{name}/{queries.get(name, '')}"


def client_of(user: User | None, **headers: str) -> Client:
    client = Client(headers={"host": "localhost", "user-agent": BROWSER} | headers)
    if user:
        client.force_login(user)
    return client


def time_page(client: Client, path: str) -> Seconds:
    """The median, once its caches are warm."""

    def ask() -> None:
        if (status := client.get(path).status_code) != 200:
            raise RuntimeError(f"{path} answered {status}")

    ask()
    return timed(ask, REPEATS)
