"""Two buyers with six weeks of made-up auctions. Both are turned off, so the demo calls nobody."""

from datetime import datetime, timedelta
from decimal import Decimal

import numpy as np
from django.db import transaction

from billboards.creatives.models import Creative
from billboards.delivery.models import day_start
from billboards.inventory.models import Face
from billboards.occupancy.windows import DAY, days_between
from billboards.playout.models import WonSpot
from ooh_market.advertisers.models import Advertiser
from ooh_market.programmatic.models import (
    Auction,
    BidCreative,
    BidFloor,
    Buyer,
    BuyerStatement,
    DailySale,
    Deal,
    Win,
)
from ooh_market.programmatic.openrtb import size_of
from ooh_market.programmatic.statements import accrue, invoice_statement
from waypost.core.money import round_money
from waypost.demo.context import Demo
from waypost.demo.parts.artwork import still
from waypost.demo.parts.faces import ROADSIDE_BILLBOARD, URBAN_PANEL

ORDER = 92
SCREENS, DAYS = 5, 42
# Each buyer's name, host, usual CPM and deal, and what it bids with: a brand, its headline and its category.
BUYERS = [
    (
        "Lantern Exchange",
        "lantern.example",
        "5.40",
        "",
        [("Zipwheel", "Ride for a dollar", "Transport"), ("Nimbus Pay", "Split any bill", "")],
    ),
    (
        "Harbour Bidder",
        "harbour.example",
        "7.00",
        "KIOSKS-7",
        [("Porridge Days", "Breakfast, sorted", "Groceries")],
    ),
]


@transaction.atomic
def seed_history(demo: Demo) -> None:
    random = demo.random("auctions")
    screens = list(Face.objects.screens().filter(venue_type=URBAN_PANEL).reverse()[: SCREENS * demo.scale])
    BidFloor.objects.create(cpm=Decimal(5), venue_type=ROADSIDE_BILLBOARD)
    for place, (name, host, cpm, deal, brands) in enumerate(BUYERS):
        payer = Advertiser.objects.create(name=f"{name} Inc.", is_agency=True)
        payer.contacts.create(email=f"accounts@{host}", is_accounts=True)
        buyer = Buyer.objects.create(
            name=name, payer=payer, endpoint=f"https://bid.{host}/rtb", allowed_hosts=[f"cdn.{host}"], floor=3
        )
        if deal:
            Deal.objects.create(buyer=buyer, code=deal, cpm=Decimal(cpm), is_fixed=True).faces.set(screens)
        approved, *_ = [_creative(buyer, screens[0], *brand, random) for brand in brands]
        win = Win(deal=deal, cpm=Decimal(cpm), impressions=Decimal("14.2"), notice=Win.Notice.SENT)
        _sales(demo, buyer, screens, win, random)
        noon = day_start(demo.today - DAY, screens[0].zone) + timedelta(hours=12, minutes=15 * place)
        _round(buyer, screens[:SCREENS], noon, approved, win)
    first = BuyerStatement.objects.to_invoice().order_by("month", "pk")
    for statement in list(first)[:-1]:  # one is left for the visitor
        invoice_statement(statement)


def _creative(
    buyer: Buyer, face: Face, brand: str, headline: str, category: str, random: np.random.Generator
) -> Creative:
    slug = brand.lower().replace(" ", "")
    creative = Creative.objects.create(
        code=f"BID-{slug.upper()}",
        name=headline,
        owner=f"bidder:{slug}",
        category=category,
        status=Creative.Status.APPROVED if category else Creative.Status.PENDING,
        **still(size_of(face), headline, brand, random),
    )
    BidCreative.objects.create(
        buyer=buyer,
        fingerprint=slug,
        crid=str(random.integers(10_000, 99_999)),
        domain=f"{slug}.example",
        address=f"https://{buyer.allowed_hosts[0]}/{slug}.jpg",
        face=face,
        creative=creative,
        seen_at=creative.created_at,
    )
    return creative


def _sales(demo: Demo, buyer: Buyer, screens: list[Face], usual: Win, random: np.random.Generator) -> None:
    statements: dict[object, BuyerStatement] = {}
    sales = []
    for day in days_between(demo.today - DAYS * DAY, demo.today - DAY):
        if (month := day.replace(day=1)) not in statements:
            statements[month] = BuyerStatement.objects.create(buyer=buyer, month=month)
        for face, plays in zip(screens, random.poisson(120, len(screens)).tolist(), strict=True):
            sales.append(DailySale(statement=statements[month], day=day, face=face, deal=usual.deal))
            for total in (sales[-1], statements[month]):
                total.add(plays, plays * usual.impressions, plays * usual.price)
    DailySale.objects.bulk_create(sales)
    for statement in statements.values():
        statement.amount = round_money(statement.earned)
        statement.save()
        accrue(statement.pk)


def _round(buyer: Buyer, screens: list[Face], start: datetime, creative: Creative, usual: Win) -> None:
    count = len(screens)
    losses = {"It was outbid.": 6 * count, "It is below the floor.": 2 * count}
    auction = Auction.objects.create(
        buyer=buyer, start=start, screens=count, spots=15 * count, bids=9 * count, wins=count, losses=losses
    )
    for face in screens:
        length = timedelta(seconds=face.spot_seconds)
        spot = WonSpot.objects.create(face=face, start=start, end=start + length, creative=creative)
        terms = {name: getattr(usual, name) for name in ("deal", "cpm", "impressions", "notice")}
        Win.objects.create(
            spot=spot, auction=auction, start=start, played_at=start, leeway=length / 2, **terms
        )
