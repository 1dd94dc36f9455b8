from datetime import timedelta

from ooh_market.outages.credits import draft_credits
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Draft credits for outages", every=timedelta(hours=6))
def draft_outage_credits(run: Run) -> None:
    draft_credits()
