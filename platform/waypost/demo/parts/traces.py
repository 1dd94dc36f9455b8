"""A network with three flexible shares sold on it, places to stop at, and a fleet's traces."""

from datetime import timedelta
from decimal import Decimal

from django.db import transaction

from billboards.inventory.models import Face
from billboards.occupancy.availability import free_slots
from billboards.occupancy.models import Flight
from billboards.switching.models import Network
from billboards.traces.models import Fleet, Place, TraceFile
from billboards.traces.summaries import summarise
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.flights import save_with_flights
from ooh_market.contracts.models import Contract, ContractLine
from waypost.demo.context import Demo
from waypost.demo.tasks import FLEET

ORDER = 50
SCREENS, DAYS_RECORDED = 16, 5
WEEKS_SOLD = {"Automotive": 4, "Software": 10, "Travel": 13}  # so that only one is up for renewal


def seed(demo: Demo) -> None:
    first = demo.today
    ends = {industry: first + timedelta(weeks=weeks, days=-1) for industry, weeks in WEEKS_SOLD.items()}
    rivals = Flight.objects.on_air(first, min(ends.values())).filter(category__in=WEEKS_SOLD)
    screens = list(
        Face.objects.screens().exclude(pk__in=rivals.values("reservation__face")).order_by("-code")
    )
    free = free_slots(screens, first, max(ends.values())).min(axis=1)
    roomy = [face for face, slots in zip(screens, free, strict=True) if slots > len(WEEKS_SOLD)]
    faces = roomy[: SCREENS * demo.scale]
    Network.objects.create(name="City roadside").faces.set(faces)

    lines = []
    for number, (industry, weeks) in enumerate(WEEKS_SOLD.items(), 1):
        advertiser = Advertiser.objects.filter(industry=industry).latest("pk")
        contract = Contract.objects.create(
            reference=f"N-{number:05}", advertiser=advertiser, status=Contract.Status.BOOKED
        )
        lines += [
            ContractLine(
                contract=contract,
                face=face,
                start=first,
                end=ends[industry],
                is_flexible=True,
                price=(face.rate or Decimal(0)) * weeks,
                impressions=(face.weekly_impressions or 0) * weeks // face.slots,
            )
            for face in faces
        ]
    save_with_flights(lines)


def seed_history(demo: Demo) -> None:
    from billboards.traces.storage import write_traces
    from waypost.demo import journeys

    if not TraceFile.objects.exists():
        days = [demo.today - timedelta(days=back) for back in range(DAYS_RECORDED, 0, -1)]
        traces = write_traces(map(journeys.fixes_on, days))
        assert traces
        traces.name = "Generated journeys"
        with transaction.atomic():
            traces.save()
            Fleet.objects.get_or_create(name=FLEET)
            Place.objects.bulk_create(
                Place(category=category, latitude=latitude, longitude=longitude)
                for category, latitude, longitude in journeys.places()
            )
    summarise()
