"""A few rules of each kind, and the first week's schedule."""

from billboards.inventory.models import ROADSIDE_BILLBOARD, Face
from billboards.occupancy.models import Flight
from billboards.scheduling.models import CategoryBan, FrequencyCap, Trigger
from waypost.project.demo.context import Demo

ORDER = 70


def seed(demo: Demo) -> None:
    FrequencyCap.objects.create(plays_an_hour=120)
    CategoryBan.objects.create(category="Alcohol", from_hour=6, until_hour=20)
    CategoryBan.objects.create(category="Political", venue_type=ROADSIDE_BILLBOARD)
    flights = Flight.objects.on_air(demo.today, demo.today).filter(reservation__face__kind=Face.Kind.DIGITAL)
    if coffee := flights.filter(category="Coffee").order_by("pk").first():
        Trigger.objects.create(campaign=coffee.campaign, highest_temperature=16)


def seed_history(demo: Demo) -> None:
    from billboards.scheduling.planning import reschedule

    reschedule(list(Face.objects.screens()))
