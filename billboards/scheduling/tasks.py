from datetime import timedelta

from django.utils import timezone

from billboards.scheduling.displacement import store_displaced, uncounted_messages
from billboards.scheduling.models import DayPlan, Override
from billboards.scheduling.staleness import stale_screens
from waypost.jobs.queue import job
from waypost.jobs.runs import Run

KEEP_PLANS = timedelta(days=100)
KEEP_OVERRIDES = timedelta(days=2)


@job("Schedule the screens", every=timedelta(seconds=10), only_if=lambda: stale_screens().exists())
def schedule_screens(run: Run) -> dict[str, int]:
    from billboards.scheduling.planning import reschedule

    faces = list(stale_screens())
    reschedule(faces, run.progress)
    return {"screens": len(faces)}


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
    Override.objects.filter(end__lt=now - KEEP_OVERRIDES).delete()
