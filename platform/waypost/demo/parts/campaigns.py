"""Impression campaigns: one on course, one at risk, and one that is asked for."""

from decimal import Decimal

import numpy as np
from django.db import transaction

from billboards.creatives.models import Creative
from billboards.delivery.models import LONGEST_DAY_HOURS, DailyDelivery, day_start
from billboards.guarantees.planning import plan_guarantees
from billboards.inventory.models import Face
from billboards.occupancy.availability import free_slots
from billboards.occupancy.models import Reservation
from billboards.occupancy.windows import DAY, days_between
from billboards.rules.clock import HOUR
from ooh_market.advertisers.models import Advertiser
from ooh_market.artwork.models import Artwork
from ooh_market.campaigns.offers import Brief, make_offer
from ooh_market.campaigns.selling import hold_campaign
from ooh_market.contracts import holds
from ooh_market.contracts.models import Contract
from ooh_market.contracts.prices import share_goal
from ooh_market.pricing.models import CpmRate
from waypost.demo.context import Demo
from waypost.demo.parts.artwork import PITCHES, still
from waypost.demo.parts.faces import ROADSIDE_BILLBOARD, URBAN_PANEL

ORDER = 85
SCREENS, DAYS_RUN = 6, 9
# Its name, its days left, and its plays so far as a part of those that an even pace needed.
STORIES = [("Around town", 18, 1.15), ("Opening week", 2, 0.3)]


def seed(demo: Demo) -> None:
    CpmRate.objects.create(cpm=Decimal(6), venue_type=ROADSIDE_BILLBOARD)
    CpmRate.objects.create(cpm=Decimal("7.50"), venue_type=URBAN_PANEL)


@transaction.atomic
def seed_history(demo: Demo) -> None:
    random, tomorrow = demo.random("campaigns"), demo.today + DAY
    kiosks = list(Face.objects.screens().filter(venue_type=URBAN_PANEL))
    free = free_slots(kiosks, demo.today - DAYS_RUN * DAY, demo.today + 28 * DAY).min(axis=1)
    roomy = [kiosks[at] for at in np.argsort(-free, kind="stable")]
    buyers = Advertiser.objects.filter(status=Advertiser.Status.APPROVED, industry__in=PITCHES).order_by("pk")
    for number, buyer in enumerate(buyers[: len(STORIES) * demo.scale]):
        name, days_left, part = STORIES[number % len(STORIES)]
        screens, last = roomy[number * SCREENS :][:SCREENS], demo.today + days_left * DAY
        most = make_offer(buyer, Brief(tomorrow, last, 1000, screens=screens)).most
        a_day = most / days_left * 0.6
        contract = hold_campaign(buyer, Brief(tomorrow, last, 1000, screens=screens), name, by=None)
        holds.accept(contract, by=None)
        _backdate(demo, contract, int(round(a_day * (DAYS_RUN + days_left), -4)))
        _play(demo, contract, a_day * DAYS_RUN * part, random)
    first = demo.today + 14 * DAY
    evenings = Brief(first, first + 13 * DAY, budget=Decimal(1500), venue_types=[URBAN_PANEL], from_hour=16)
    hold_campaign(buyers[0], evenings, "Evenings on foot", by=None, is_requested=True)
    plan_guarantees()


def _backdate(demo: Demo, contract: Contract, goal: int) -> None:
    """As if it had been sold before it began, when there were days enough for that goal."""
    lines = list(contract.lines.all())
    share_goal(lines, goal, lines[0].cpm or Decimal(0), [line.impressions or 0 for line in lines])
    for line in lines:
        line.start = demo.today - DAYS_RUN * DAY
        line.save()
        Reservation.objects.filter(flight__line=line).update(start=line.start, goal=line.impressions)


def _play(demo: Demo, contract: Contract, impressions: float, random: np.random.Generator) -> None:
    lines, buyer = list(contract.lines.select_related("face")), contract.advertiser
    headline, size = (
        PITCHES[buyer.industry][2][0],
        (lines[0].face.pixel_width or 0, lines[0].face.pixel_height or 0),
    )
    creative = Creative.objects.create(
        code=contract.reference,
        name=headline,
        owner=buyer.owner_key,
        category=buyer.industry,
        status=Creative.Status.APPROVED,
        **still(size, headline, buyer.name, random),
    )
    Artwork.objects.create(contract=contract, creative=creative)
    creative.flights.set([line.flight_id for line in lines if line.flight_id])
    weekly = sum(line.face.weekly_impressions or 0 for line in lines)
    share, rows = impressions / (weekly * DAYS_RUN / 7), []
    for line in lines:
        face = line.face
        is_open = np.isin(np.arange(LONGEST_DAY_HOURS), face.open_hours)
        for day in days_between(line.start, demo.today - DAY):
            hourly = random.poisson(is_open * share * HOUR / face.spot_seconds)
            row = DailyDelivery(face=face, day=day, creative=creative, flight_id=line.flight_id)
            row.add(hourly.tolist(), int(hourly.sum()) * face.spot_seconds)
            row.last_start = day_start(day, face.zone) + DAY * 0.99
            rows.append(row)
    DailyDelivery.objects.bulk_create(rows)
