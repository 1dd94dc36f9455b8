from datetime import timedelta

from waypost.jobs.queue import job
from waypost.jobs.runs import Run
from waypost.ledger import accruing


@job("Post what has accrued to the ledger", every=timedelta(days=1))
def post_accrued(run: Run) -> None:
    accruing.post_accrued(lambda done: run.progress(done, "Posting"))
