"""A month's delivery page over a million plays, and over ten million. Every play is in the report."""

import os
import time
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import django

SCREENS, DAYS, FIRST = 4, 30, date(2026, 4, 1)
SECONDS_A_DAY = 86_400


def run(data: Path | None) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        os.environ.update(
            WAYPOST_DATA=folder, DATABASE_URL="", DJANGO_SETTINGS_MODULE="waypost.project.settings"
        )
        django.setup()
        return _measure()


def _measure() -> dict[str, float]:
    from django.test import Client
    from django.urls import reverse

    from billboards.creatives.models import Creative
    from billboards.delivery.plays import PlayReport, record_plays
    from billboards.inventory.models import Face
    from ooh_market.advertisers.models import Advertiser
    from ooh_market.contracts.flights import save_with_flights
    from ooh_market.contracts.models import Contract, ContractLine
    from waypost.accounts.models import User
    from waypost.operations.upgrades import bring_up_to_date

    bring_up_to_date()
    advertiser = Advertiser.objects.create(name="Benchmark")
    contract = Contract.objects.create(reference="B", advertiser=advertiser, status=Contract.Status.BOOKED)
    creative = Creative.objects.create(code="AD", owner=advertiser.owner_key)
    # One-second spots, so that the same screens and days can hold ten times the plays.
    screens = [
        Face.objects.create(code=f"S{number}", kind="digital", spot_seconds=1, weekly_impressions=10**6)
        for number in range(SCREENS)
    ]
    last = FIRST + timedelta(days=DAYS - 1)
    save_with_flights([ContractLine(contract=contract, face=face, start=FIRST, end=last) for face in screens])
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create_superuser("owner@example.com"))

    def store(seconds: list[int]) -> int:
        stored = 0
        for day in range(DAYS):
            midnight = datetime(FIRST.year, FIRST.month, FIRST.day + day, tzinfo=UTC)
            reports = [PlayReport(creative.pk, midnight + timedelta(seconds=each), 1) for each in seconds]
            stored += sum(record_plays(face, reports).stored for face in screens)
        return stored

    def page_milliseconds(plays: int) -> float:
        timings = []
        for _ in range(15):
            started = time.process_time()
            page = client.get(reverse("admin:contract_delivery", args=[contract.pk]))
            timings.append(1000 * (time.process_time() - started))
            assert f"{plays:,}" in page.text
        return median(timings)

    started = time.process_time()
    few = store(list(range(0, SECONDS_A_DAY, 10)))
    plays_a_second = few / (time.process_time() - started)
    small = page_milliseconds(few)
    many = few + store([second for second in range(SECONDS_A_DAY) if second % 10])
    large = page_milliseconds(many)
    return {
        "report_at_10x": small / large,
        "plays_small": few,
        "report_ms_small": small,
        "plays_large": many,
        "report_ms_large": large,
        "plays_stored_a_second": plays_a_second,
    }
