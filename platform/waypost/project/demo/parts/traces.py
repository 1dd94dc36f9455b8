"""A network of the large screens, places to stop at, and five days of a fleet's traces."""

from datetime import timedelta

from django.db import transaction

from billboards.inventory.models import Face
from billboards.switching.models import Network
from billboards.traces.models import Fleet, Place, TraceFile
from billboards.traces.summaries import summarise
from waypost.project.demo.context import Demo
from waypost.project.demo_fleet.tasks import FLEET

ORDER = 50
DAYS = 5


def seed(demo: Demo) -> None:
    network = Network.objects.create(name="City roadside")
    network.faces.set(Face.objects.screens().filter(code__startswith="LED-"))


def seed_history(demo: Demo) -> None:
    from billboards.traces.storage import write_traces
    from waypost.project.demo_fleet import journeys

    if not TraceFile.objects.exists():
        traces = write_traces(
            journeys.fixes_on(demo.today - timedelta(days=back)) for back in range(DAYS, 0, -1)
        )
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
