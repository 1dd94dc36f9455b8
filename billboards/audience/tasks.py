from datetime import timedelta

from billboards.audience import following
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job(
    "Follow the latest audience counts",
    every=timedelta(minutes=15),
    only_if=lambda: bool(following.faces_behind()),
)
def follow_counts(run: Run) -> dict[str, int]:
    return {"faces": following.follow_counts()}
