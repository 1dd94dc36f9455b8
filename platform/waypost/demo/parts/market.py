"""200 businesses and two years of their contracts.

The patterns to find: an industry favours some formats and areas, a local business buys near its door, and
everyone tends to book a face again.
"""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import groupby, product
from operator import itemgetter

import numpy as np

from billboards.inventory.models import Face
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.flights import save_with_flights
from ooh_market.contracts.models import Contract, ContractLine
from waypost.core.batches import batched
from waypost.demo import city
from waypost.demo.context import Demo
from waypost.learning.globe import kilometres

ORDER = 20
WEEKS_PAST, WEEKS_AHEAD = 104, 12
BUSINESSES, CONTRACTS_A_WEEK = 200, 16

# Industry: what its businesses are called, the formats that it favours, and how local it is.
INDUSTRIES = {
    "Restaurants": (["Taqueria", "Noodle House", "Oyster Bar"], ["SHL", "KSK"], 1.0),
    "Coffee": (["Coffee Roasters", "Bakery"], ["KSK", "SHL"], 1.0),
    "Fitness": (["Climbing Gym", "Yoga Studio"], ["KSK", "POS"], 0.8),
    "Health": (["Dental", "Urgent Care"], ["SHL", "POS"], 0.7),
    "Retail": (["Outfitters", "Books", "Home Goods"], ["POS", "KSK"], 0.6),
    "Real estate": (["Realty", "Apartments"], ["POS"], 0.5),
    "Automotive": (["Motors", "Tire & Brake"], ["BUL", "LED"], 0.3),
    "Entertainment": (["Playhouse", "Music Hall"], ["LED", "KSK"], 0.3),
    "Finance": (["Credit Union", "Insurance"], ["BUL", "LED"], 0.1),
    "Software": (["Cloud", "Analytics"], ["BUL", "LED"], 0.1),
    "Legal": (["Injury Law"], ["BUL", "POS"], 0.1),
    "Travel": (["Ferries", "Hotels"], ["LED", "BUL"], 0.2),
}
NAMES = (
    "Fogline", "Seven Hills", "Blue Heron", "Cable Line", "Cypress Row", "Tidewater", "Redwood Lane",
    "Pelican Point", "Lantern", "Copper Gull", "Windward", "Sea Lantern", "Poppy Field", "Ironbark",
)  # fmt: skip


def seed(demo: Demo) -> None:
    random = demo.random("market")
    faces = list(Face.objects.order_by("pk"))
    advertisers = Advertiser.objects.bulk_create(_businesses(random, BUSINESSES * demo.scale))
    taste = _tastes(random, advertisers, faces)
    appetite = random.lognormal(0, 0.8, len(advertisers))
    free = np.tile([face.slots for face in faces], (WEEKS_PAST + WEEKS_AHEAD + 8, 1))
    first_monday = demo.today - timedelta(days=demo.today.weekday(), weeks=WEEKS_PAST)

    contracts: list[tuple[Contract, date]] = []
    lines = []
    for week in range(WEEKS_PAST + WEEKS_AHEAD):
        # The weeks ahead are still selling.
        demand = CONTRACTS_A_WEEK * demo.scale * min(1, (WEEKS_PAST + WEEKS_AHEAD - week) / WEEKS_AHEAD)
        for buyer in random.choice(len(advertisers), random.poisson(demand), p=appetite / appetite.sum()):
            weeks, start = int(random.choice([2, 4, 4, 8])), first_monday + timedelta(weeks=week)
            contract = Contract(
                reference=f"D-{len(contracts) + 1:05}",
                advertiser=advertisers[buyer],
                status=Contract.Status.BOOKED,
            )
            wanting = np.where(free[week : week + weeks].min(axis=0) > 0, taste[buyer], -np.inf)
            ranked = np.argpartition(-wanting - random.gumbel(size=len(faces)), range(3))
            for index in ranked[: random.choice([1, 1, 2, 3])]:
                free[week : week + weeks, index] -= 1
                taste[buyer, index] += 0.9
                lines.append(_line(contract, faces[index], start, weeks, is_flexible=random.random() < 0.6))
            contracts.append((contract, min(start - timedelta(weeks=2), demo.today)))

    Contract.objects.bulk_create([contract for contract, _ in contracts])
    for signed, those in groupby(contracts, itemgetter(1)):
        created_at = datetime.combine(signed, time(0), faces[0].zone)
        for batch in batched(contract.pk for contract, _ in those):
            Contract.objects.filter(pk__in=batch).update(created_at=created_at)
    save_with_flights(lines)


def _businesses(random: np.random.Generator, count: int) -> list[Advertiser]:
    trades = [(industry, trade) for industry, (names, _, _) in INDUSTRIES.items() for trade in names]
    combinations = list(product(NAMES, trades))
    order = random.permutation(len(combinations))
    businesses = []
    for number in range(count):
        branch, place = divmod(number, len(order))
        name, (industry, trade) = combinations[order[place]]
        latitude, longitude = city.along(str(random.choice(list(city.streets()))), random.random()).round(5)
        full_name = f"{name} {trade} {branch + 1}" if branch else f"{name} {trade}"
        businesses.append(
            Advertiser(name=full_name, industry=industry, latitude=latitude, longitude=longitude)
        )
    return businesses


def _tastes(random: np.random.Generator, advertisers: list[Advertiser], faces: list[Face]) -> np.ndarray:
    """Log odds of each choice, as (advertisers, faces)."""
    points = np.array([(face.latitude, face.longitude) for face in faces])
    prefixes = np.array([face.code[:3] for face in faces])
    areas = [list(city.AREAS).index(face.area) for face in faces]
    liking = {industry: random.normal(0, 0.9, len(city.AREAS))[areas] for industry in INDUSTRIES}
    rows = []
    for advertiser in advertisers:
        _, formats, locality = INDUSTRIES[advertiser.industry]
        distance = kilometres(points, np.array([advertiser.latitude, advertiser.longitude]))
        rows.append(
            2.2 * np.isin(prefixes, formats) + liking[advertiser.industry] - 1.3 * locality * distance
        )
    return np.array(rows) + random.normal(0, 0.5, (len(advertisers), len(faces)))


def _line(contract: Contract, face: Face, start: date, weeks: int, *, is_flexible: bool) -> ContractLine:
    return ContractLine(
        contract=contract,
        face=face,
        start=start,
        end=start + timedelta(weeks=weeks, days=-1),
        is_flexible=is_flexible and face.is_digital,
        price=(face.rate or Decimal(0)) * weeks,
        production_charge=face.production_charge or 0,
        impressions=(face.weekly_impressions or 0) * weeks // face.slots,
    )
