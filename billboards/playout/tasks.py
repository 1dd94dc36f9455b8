from datetime import timedelta

from django.utils import timezone

from billboards.planning.models import DayPlan
from billboards.playout.displacement import store_displaced, uncounted_messages
from billboards.playout.models import Switch
from waypost.jobs.queue import job
from waypost.jobs.runs import Run

KEEP_PLANS = timedelta(days=100)

KEEP_SWITCHES = timedelta(days=2)


@job(
    "Count the plays that urgent messages took",
    every=timedelta(minutes=1),
    only_if=lambda: uncounted_messages().exists(),
)
def count_displaced_plays(run: Run) -> None:
    store_displaced()


@job("Forget old schedules", every=timedelta(hours=6))
def prune_schedules(run: Run) -> None:
    now = timezone.now()
    DayPlan.objects.filter(day__lt=(now - KEEP_PLANS).date()).delete()
    Switch.objects.filter(end__lt=now - KEEP_SWITCHES).delete()
