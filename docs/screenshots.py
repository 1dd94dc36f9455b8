"""Make the manual's screenshots from a running demo. docs/contributing.md says how."""

import os
import shutil
import sys
from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import django
from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

if TYPE_CHECKING:
    from waypost.demo.logins import Login

IMAGES = Path(__file__).parent / "images"
DESKTOP = ViewportSize(width=1440, height=900)
PHONE = ViewportSize(width=390, height=844)
SETTLING_MS = 1200  # charts and maps animate in


@dataclass(frozen=True)
class Shot:
    name: str
    path: str
    login: "Login | None" = None
    on_phone: bool = False


def list_shots() -> list[Shot]:
    """Reads the demo's database, for its passwords and for records that are worth showing."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "waypost.project.settings")
    django.setup()
    from django.db.models import Count
    from django.urls import reverse

    from billboards.planning.models import Schedule
    from etourism.catalogue.models import Trip
    from ooh_market.contracts.models import Contract
    from waypost.core.models import Installation
    from waypost.demo.logins import ADVERTISERS, OPERATOR

    today = Installation.current().today()
    screens = Schedule.objects.filter(gain__gt=0).order_by("gain").values_list("face", flat=True)
    typical_screen = screens[len(screens) // 2]
    contract = (
        Contract.objects.filter(status=Contract.Status.BOOKED, lines__end__gt=today)
        .annotate(faces=Count("lines"))
        .filter(faces__lte=5)
        .latest("faces", "pk")
    )
    trip = Trip.objects.filter(is_instant=True, rating__isnull=False).latest("rating__count", "pk")
    return [
        Shot("trips", "/"),
        Shot("portal", reverse("portal:browse"), ADVERTISERS[0]),
        Shot("admin", reverse("admin:screen_schedule", args=[typical_screen]), OPERATOR),
        Shot("today", "/admin/", OPERATOR),
        Shot("contract", reverse("admin:contract_page", args=[contract.pk]), OPERATOR),
        Shot("billing-run", "/admin/billing/", OPERATOR),
        Shot("profit", "/admin/profit/", OPERATOR),
        Shot("call-list", "/admin/proposals/calls/?kind=vacancy", OPERATOR),
        Shot("booking", f"{trip.get_absolute_url()}#request", on_phone=True),
    ]


def sign_in(page: Page, login: "Login") -> None:
    page.goto("/accounts/login/")
    page.fill("[name=login]", login.email)
    page.fill("[name=password]", login.password)
    with page.expect_navigation():
        page.press("[name=password]", "Enter")
    if "/accounts/login/" in page.url:
        sys.exit(f"Could not sign in as {login.email}. Is WAYPOST_DATA the folder of the demo that runs?")


def take(shot: Shot, browser: Browser, address: str) -> Path:
    viewport, scale = (PHONE, 2) if shot.on_phone else (DESKTOP, 1)
    with browser.new_context(base_url=address, viewport=viewport, device_scale_factor=scale) as context:
        page = context.new_page()
        if shot.login:
            sign_in(page, shot.login)
        response = page.goto(shot.path, wait_until="networkidle")
        if not (response and response.ok):
            sys.exit(f"{shot.path} did not open.")
        page.wait_for_timeout(SETTLING_MS)
        picture = IMAGES / f"{shot.name}.jpg"
        page.screenshot(path=picture, type="jpeg", quality=72)
    return picture


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="such as today or profit; all by default")
    parser.add_argument("--address", default="http://127.0.0.1:8000", help="where the demo is served")
    options = parser.parse_args()
    chromium = shutil.which("chromium") or sys.exit("chromium is not on the PATH.")
    shots = {shot.name: shot for shot in list_shots()}
    if unknown := set(options.names) - shots.keys():
        parser.error(f"no screenshot is called {', '.join(sorted(unknown))}; choose from {', '.join(shots)}")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        for name in options.names or shots:
            print(take(shots[name], browser, options.address))


if __name__ == "__main__":
    main()
