"""An operator that moved in two months ago, with a year of history on every face, and no worker running."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any
from unittest.mock import patch

from benchmarks.timing import timed
from benchmarks.web.pages import client_of
from billboards.estate.sites import group_into_sites
from billboards.inventory.models import Face
from ooh_market.profit.models import BookedMonth
from ooh_market.rent.accruals import accrue_rent
from ooh_market.rent.statements import run_rent
from ooh_market.sites.models import Landlord, Lease
from waypost.accounts.models import User
from waypost.core.batches import batched
from waypost.core.models import Installation
from waypost.ledger.faces import months_between
from waypost.ledger.models import Account, Books
from waypost.ledger.posting import Accrued, Transfer, restate_all

FACES, LEASES = 5000, 2000
FIRST, MOVED_IN, MONTH_END = date(2026, 1, 1), date(2026, 11, 30), date(2026, 12, 31)


def on(day: date) -> Any:
    return patch("django.utils.timezone.now", lambda: datetime(day.year, day.month, day.day, 12, tzinfo=UTC))


def time_profit() -> dict[str, float]:
    Installation(legal_name="Benchmark").save()
    with on(MOVED_IN):
        faces = _estate()
        _earn(faces, list(months_between(FIRST, MOVED_IN)))
        figures = {"first_accrual_seconds": timed(accrue_rent).cpu}
    with on(MONTH_END + timedelta(days=1)) as now:
        _earn(faces, [(MONTH_END.replace(day=day),) * 2 for day in range(1, 32)])
        Books.objects.update(accrued_at=now())
        figures["rent_run_after_a_month_without_accrual_seconds"] = timed(accrue_rent).cpu
        run = timed(lambda: run_rent(MONTH_END, paid_on=MONTH_END)).cpu
        figures["rent_run_after_a_month_without_accrual_seconds"] += run
        figures["rent_run_seconds"] = run
    staff = client_of(User.objects.create_user(email="owner@example.com", role="owner"))

    def show(view: str) -> None:
        assert staff.get(f"/admin/profit/?first=2026-01&last=2026-12&by={view}").status_code == 200

    for view in ("face", "site", "area", "month", "map"):
        figures[f"profit_{view}_seconds"] = timed(partial(show, view), 5).cpu
    return figures


def _estate() -> list[Face]:
    faces = Face.objects.bulk_create(
        Face(
            code=f"F{number}", area=f"Area {number % 40}", latitude=40 + number % LEASES / 1000, longitude=-80
        )
        for number in range(FACES)
    )
    group_into_sites()
    landlords = Landlord.objects.bulk_create(Landlord(name=f"Landlord {number}") for number in range(LEASES))
    leases = Lease.objects.bulk_create(
        Lease(
            code=f"L{number}",
            landlord=landlord,
            start=FIRST - timedelta(days=number % 28),
            annual_rent=Decimal(6000 + number),
            share=Decimal([0, 20, 0, 5][number % 4]),
            rule=["", "greater", "", "sum"][number % 4],
            paid_through=MOVED_IN,
        )
        for number, landlord in enumerate(landlords)
    )
    link = Lease.faces.through
    link.objects.bulk_create(
        link(lease=leases[number % LEASES], face=face) for number, face in enumerate(faces)
    )
    for month, _ in months_between(FIRST, MONTH_END):
        sold = {"days": 20, "booked": 1500, "year_before": 1400, "achieved": 1500, "card": 1700, "to_come": 0}
        BookedMonth.objects.bulk_create(BookedMonth(face_id=face.pk, month=month, **sold) for face in faces)
    return faces


def _earn(faces: list[Face], spans: list[tuple[date, date]]) -> None:
    def accrued(face: Face) -> Accrued:
        a_day = Decimal(30 + face.pk % 50)
        earn = partial(Transfer, Account.OPENING_BALANCES, Account.MEDIA_REVENUE, face_id=face.pk)
        by_day = {last: [earn(a_day * ((last - first).days + 1), since=first)] for first, last in spans}
        return Accrued(face, face.code, by_day, since=spans[0][0])

    for some in batched(faces):
        restate_all(list(map(accrued, some)))
