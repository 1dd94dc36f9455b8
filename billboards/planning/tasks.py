from datetime import timedelta

from billboards.planning.plans import stale_screens
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Schedule the screens", every=timedelta(seconds=10), only_if=lambda: stale_screens().exists())
def schedule_screens(run: Run) -> dict[str, int]:
    from billboards.planning.weeks import reschedule

    faces = list(stale_screens())
    reschedule(faces, run.progress)
    return {"screens": len(faces)}
