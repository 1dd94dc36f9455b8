"""Leases on the larger sites, of each kind of rent, with permits, power bills and one rent run."""

from collections import defaultdict
from datetime import timedelta
from decimal import Decimal
from typing import Any

from dateutil.relativedelta import relativedelta

from billboards.estate.sites import group_into_sites
from billboards.inventory.models import Face
from ooh_market.profit.bookings import count_bookings
from ooh_market.rent.models import RentStatement
from ooh_market.rent.statements import last_month_end, record_payments, run_rent
from ooh_market.sites.models import Cost, Landlord, Lease, Permit
from waypost.demo.context import Demo
from waypost.demo.parts.market import NAMES
from waypost.ledger.posting import Accrued, restate_all

ORDER = 95
LEASED = ("BUL", "LED")
POWER_A_MONTH = 310


def seed(demo: Demo) -> None:
    random = demo.random("sites")
    group_into_sites()
    by_site = defaultdict(list)
    for face in Face.objects.all():
        if face.code.startswith(LEASED):
            by_site[face.site_id].append(face)
    landlords = Landlord.objects.bulk_create(Landlord(name=f"{name} Properties") for name in NAMES)
    paid_through = last_month_end() - relativedelta(months=2, day=31)
    leases, permits = {}, {}
    for number, faces in enumerate(by_site.values(), 1):
        card = 52 * sum((face.rate or 0) * face.slots for face in faces)
        start = demo.today.replace(day=1) - relativedelta(months=int(random.integers(12, 24)))
        end = start + relativedelta(years=2 if number % 18 == 0 else 10, days=-1)
        lease = Lease(
            code=f"L-{number:03}",
            landlord=landlords[int(random.integers(len(landlords)))],
            start=start,
            end=end,
            notice_by=end - timedelta(days=90),
            annual_rent=Decimal(int(round(float(card) * random.uniform(0.03, 0.09), -2))),
            yearly_rise=Decimal(3 * (number % 2)),
            share=Decimal([0, 20, 0, 5][number % 4]),
            rule=["", "greater", "", "sum"][number % 4],
            paid_through=paid_through,
            banned_categories=["Alcohol", "Gambling"] if number % 5 == 0 else [],
        )
        expires = demo.today + timedelta(days=int(random.integers(20, 2000)))
        permit = Permit(code=f"P-{2000 + number}", authority="City planning", expires=expires, annual_fee=240)
        leases[number], permits[number] = (lease, faces), (permit, faces)
    kinds: list[Any] = [(Lease, leases), (Permit, permits)]
    for model, records in kinds:
        model.objects.bulk_create(record for record, _ in records.values())
        link, name = model.faces.through, str(model._meta.model_name)
        link.objects.bulk_create(
            link(face=face, **{name: record}) for record, faces in records.values() for face in faces
        )


def seed_history(demo: Demo) -> None:
    random, month_end = demo.random("costs"), last_month_end()
    for face in Face.objects.filter(code__startswith="LED"):
        costs = Cost.objects.bulk_create(
            Cost(
                face=face,
                date=month_end - relativedelta(months=back, day=31),
                amount=Decimal(round(POWER_A_MONTH * random.lognormal(0, 0.1))),
                kind="power",
                paid_elsewhere=back > 1,
            )
            for back in range(12)
        )
        restate_all([Accrued(cost, str(cost), cost.by_day) for cost in costs])
    stated = month_end - relativedelta(months=1, day=31)
    made = run_rent(stated)
    record_payments(
        RentStatement.objects.filter(pk__in=[each.pk for each in made[1:]]), stated + timedelta(5)
    )
    count_bookings()
