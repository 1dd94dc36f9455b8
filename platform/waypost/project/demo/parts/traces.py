"""A network of the screens with flexible shares, places to stop at, and a fleet's traces."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Count

from billboards.occupancy.models import Flight
from billboards.switching.models import Network
from billboards.traces.models import Fleet, Place, TraceFile
from billboards.traces.summaries import summarise
from waypost.project.demo.context import Demo
from waypost.project.demo_fleet.tasks import FLEET

ORDER = 50
DAYS = 5


def seed(demo: Demo) -> None:
    on_air = Flight.objects.on_air(demo.today, demo.today)
    # Keeping competitors apart leaves a screen little room to switch.
    rivals = on_air.values("reservation__face", "category").annotate(count=Count("pk")).filter(count__gt=1)
    flexible = on_air.filter(is_flexible=True).exclude(
        reservation__face__in=rivals.values("reservation__face")
    )
    Network.objects.create(name="City roadside").faces.set(
        flexible.values_list("reservation__face", flat=True)
    )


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
