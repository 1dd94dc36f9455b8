from datetime import timedelta
from zoneinfo import ZoneInfo

from django.conf import settings
from django.utils import timezone

from billboards.traces.models import Fleet
from billboards.traces.positions import USEFUL_SECONDS, record_positions
from waypost.jobs.queue import job
from waypost.jobs.runs import Run
from waypost.project.demo.context import TIMEZONE

FLEET = "Demo fleet"


@job(
    "Post the demo fleet's positions",
    every=timedelta(seconds=30),
    only_if=lambda: settings.DEMO and Fleet.objects.filter(name=FLEET).exists(),
)
def post_demo_positions(run: Run) -> dict[str, int]:
    from waypost.project.demo_fleet.journeys import fixes_on

    now = timezone.now()
    fixes = fixes_on(now.astimezone(ZoneInfo(TIMEZONE)).date())
    recent = fixes[fixes["time"].between(now - timedelta(seconds=USEFUL_SECONDS), now)]
    return {"positions": record_positions(FLEET, recent.to_dict("records"))}
