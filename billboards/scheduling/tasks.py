from datetime import timedelta

from django.utils import timezone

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


@job("Forget old schedules", every=timedelta(hours=6))
def prune_schedules(run: Run) -> None:
    now = timezone.now()
    DayPlan.objects.filter(day__lt=(now - KEEP_PLANS).date()).delete()
    Override.objects.filter(end__lt=now - KEEP_OVERRIDES).delete()
