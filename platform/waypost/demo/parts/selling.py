"""What a sales team finds in the morning: sign-ups, holds and requests. Also seasons and discounts."""

from datetime import date, timedelta
from decimal import Decimal

from django.utils import timezone

from billboards.inventory.models import Face
from billboards.occupancy.availability import free_faces
from billboards.occupancy.booking import block_for_maintenance
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts import holds, negotiation, plans
from ooh_market.contracts.models import Contract
from ooh_market.pricing.models import Discount, Season
from waypost.demo import city
from waypost.demo.context import Demo

ORDER = 25
SEASONS = [
    ("Holidays", (11, 20), (12, 24), 25),
    ("Summer", (6, 15), (8, 31), 10),
]
NEWCOMERS = {"Marigold Florist": "Retail", "Half Moon Dumplings": "Restaurants", "Spoke Cycle Hire": "Travel"}
CAMPAIGNS = ["New opening", "Anniversary sale", "Brand refresh", "Weekend offer", "Now hiring"]
REQUESTS = 3


def seed(demo: Demo) -> None:
    random, year = demo.random("selling"), demo.today.year
    for name, opens, closes, percent in SEASONS:
        Season.objects.create(
            name=name,
            first_day=date(year, *opens),
            last_day=date(year, *closes),
            percent=percent,
            repeats_yearly=True,
        )
    Discount.objects.create(name="Eight weeks or more", percent=Decimal(5), minimum_days=56)
    Discount.objects.create(name="Half a year or more", percent=Decimal(12), minimum_days=182)

    first = demo.today + timedelta(days=21 - demo.today.weekday())
    last = first + timedelta(days=27)
    free = free_faces(list(Face.objects.all()), first, last)
    faces = [free[index] for index in random.permutation(len(free))]
    clients = Advertiser.objects.order_by("pk")[: len(CAMPAIGNS)]
    for number, (client, name) in enumerate(zip(clients, CAMPAIGNS, strict=False)):
        plan = plans.start_plan(client, name)
        plans.add_faces(plan, [faces.pop(), faces.pop()], first, last)
        (holds.request_booking if number < REQUESTS else holds.hold)(plan, by=None)
    Contract.objects.filter(pk=plan.pk).update(hold_expires_at=timezone.now() + timedelta(hours=20))
    if ending := Contract.objects.to_renew().first():
        negotiation.ask_for_change(ending, "The campaign is going well. Can it run two more weeks?", by=None)
    billboard = next(face for face in faces if not face.is_digital)
    block_for_maintenance(billboard, first, first + timedelta(days=6), "new lighting")

    for name, industry in NEWCOMERS.items():
        latitude, longitude = city.along(str(random.choice(list(city.streets()))), random.random()).round(5)
        Advertiser.objects.create(
            name=name,
            industry=industry,
            latitude=latitude,
            longitude=longitude,
            status=Advertiser.Status.PENDING,
            signed_up=True,
        )
