from ooh_market.rent import accruals
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Post the rent that has accrued")
def accrue_rent(run: Run) -> None:
    accruals.accrue_rent(lambda done: run.progress(done, "Posting"))
