"""An offer and a whole plan, through the database, with 1,000 counted screens and 200 running campaigns."""

import resource
from datetime import timedelta
from decimal import Decimal

import numpy as np
from django.db import connection, transaction
from django.utils import timezone

from benchmarks.timing import timed
from billboards.audience.models import AudienceCount
from billboards.creatives.models import Creative
from billboards.delivery.models import DailyDelivery, day_start
from billboards.guarantees.planning import plan_guarantees
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight, Reservation
from billboards.occupancy.windows import DAY, days_between
from ooh_market.advertisers.models import Advertiser
from ooh_market.campaigns.offers import Brief, make_offer
from ooh_market.campaigns.selling import hold_campaign
from ooh_market.pricing.models import CpmRate
from waypost.operations.upgrades import bring_up_to_date

SCREENS, CAMPAIGNS, SLOTS_SOLD, INDUSTRIES, DAYS_COUNTED = 1000, 200, 1000, 20, 14
HOURS = range(6, 24)


def measure() -> dict[str, float]:
    bring_up_to_date()
    screens = _build()
    buyer, first = Advertiser.objects.create(name="Buyer", industry="Industry 1"), screens[0].today() + DAY
    some = Brief(first, first + 27 * DAY, 100_000, screens=screens[:15])
    everywhere = Brief(first, first + 27 * DAY, 10_000_000)
    figures = {
        "first_plan_seconds": timed(plan_guarantees).cpu,
        "plan_seconds": timed(plan_guarantees).cpu,
    }
    assert make_offer(buyer, some).fits
    return figures | {
        "plan_peak_gigabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20,
        "offer_seconds": timed(lambda: make_offer(buyer, some), 3).cpu,
        "offer_seconds_all_screens": timed(lambda: make_offer(buyer, everywhere), 3).cpu,
        "hold_seconds": timed(lambda: hold_campaign(buyer, some, by=None)).cpu,
    }


@transaction.atomic
def _build() -> list[Face]:
    random, today = np.random.default_rng(0), timezone.now().date()
    CpmRate.objects.create(cpm=Decimal(8))
    loop = {"kind": "digital", "slots": 6, "opens_at": HOURS.start, "daypart_starts": [0, 10, 16, 20]}
    screens = Face.objects.bulk_create(Face(code=f"S{number:04}", **loop) for number in range(SCREENS))
    midnight = day_start(today - DAYS_COUNTED * DAY, screens[0].zone)
    hours = [
        connection.ops.adapt_datetimefield_value(midnight + timedelta(hours=each))
        for each in range(DAYS_COUNTED * 24)
    ]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {AudienceCount._meta.db_table} (face_id, time, count, weather, event) "
            "VALUES (%s, %s, %s, '', '')",
            [
                (face.pk, *pair)
                for face in screens
                for pair in zip(hours, random.poisson(500, len(hours)).tolist(), strict=True)
            ],
        )

    flights = []
    for number in range(CAMPAIGNS + SLOTS_SOLD):
        is_campaign, length = number < CAMPAIGNS, int(random.choice([7, 14, 28]))
        start = today + int(random.integers(1 - length, 14)) * DAY
        evenings = [{"start": "16:00", "end": "00:00", "weekdays": list(range(7))}] * (random.random() < 0.4)
        terms = {"start": start, "end": start + (length - 1) * DAY, "kind": "contract", "windows": evenings}
        terms |= {"slots": 0, "goal": length * 3000} if is_campaign else {"slots": 1}
        keys = {
            "owner": f"buyer:{number}",
            "campaign": f"contract:{-number}",
            "category": f"Industry {number % INDUSTRIES}",
        }
        for at in random.permutation(SCREENS)[: random.integers(3, 16) if is_campaign else 1]:
            flights.append(Flight(reservation=Reservation(face=screens[at], **terms), **keys))
    Reservation.objects.bulk_create(each.reservation for each in flights)
    Flight.objects.bulk_create(flights)
    creative = Creative.objects.create(code="AD", status="approved", file="a.png", content_type="image/png")
    creative.flights.set(flights)
    hourly = [0] * HOURS.start + [5] * len(HOURS) + [0, 0]
    DailyDelivery.objects.bulk_create(
        DailyDelivery(
            face=each.reservation.face,
            day=day,
            creative=creative,
            flight=each,
            plays=sum(hourly),
            hourly_plays=hourly,
            last_start=day_start(day + DAY, screens[0].zone),
        )
        for each in flights
        if each.reservation.goal
        for day in days_between(each.reservation.start, today - DAY)
    )
    return screens
