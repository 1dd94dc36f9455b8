from datetime import timedelta

from ooh_market.contracts import expiry
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Warn of holds that end, and close those that have", every=timedelta(minutes=10), only_if=expiry.is_due)
def expire_holds(run: Run) -> None:
    expiry.close_run_out()
    expiry.warn()
