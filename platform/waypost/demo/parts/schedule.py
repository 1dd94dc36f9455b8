"""A few rules of each kind, and the first week's schedule."""

from datetime import timedelta

from django.db.models import Count

from billboards.inventory.models import ROADSIDE_BILLBOARD, Face
from billboards.occupancy.models import Flight
from billboards.rules.models import CategoryBan, FrequencyCap, SeparationWaiver, Trigger
from waypost.demo.context import Demo

ORDER = 70


def seed(demo: Demo) -> None:
    # Not on the network: a flight that is scheduled up to its cap leaves switching nothing to move.
    FrequencyCap.objects.bulk_create(
        FrequencyCap(face=face, plays_an_hour=120) for face in Face.objects.screens().filter(networks=None)
    )
    CategoryBan.objects.create(category="Alcohol", from_hour=6, until_hour=20)
    CategoryBan.objects.create(category="Political", venue_type=ROADSIDE_BILLBOARD)
    flights = Flight.objects.on_air(demo.today, demo.today).filter(reservation__face__kind=Face.Kind.DIGITAL)
    if coffee := flights.filter(category="Coffee").order_by("pk").first():
        Trigger.objects.create(campaign=coffee.campaign, highest_temperature=16)

    # The generated market sells some loops too full of one industry to keep its ads apart.
    coming = Flight.objects.on_air(demo.today, demo.today + timedelta(weeks=4))
    crowds = coming.values("reservation__face", "category").annotate(
        flights=Count("pk"), owners=Count("owner", distinct=True)
    )
    SeparationWaiver.objects.bulk_create(
        SeparationWaiver(face_id=crowd["reservation__face"], category=crowd["category"])
        for crowd in crowds.filter(reservation__face__kind=Face.Kind.DIGITAL, flights__gt=3, owners__gt=1)
    )


def seed_history(demo: Demo) -> None:
    from billboards.planning.weeks import reschedule

    reschedule(list(Face.objects.screens()))
