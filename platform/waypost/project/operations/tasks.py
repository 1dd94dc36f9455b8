from datetime import timedelta

from waypost.core.limits import forget_ended_periods
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Forget ended rate limits", every=timedelta(hours=1))
def prune_rate_counters(run: Run) -> None:
    forget_ended_periods()
