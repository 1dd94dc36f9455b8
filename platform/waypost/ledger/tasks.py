from datetime import date, timedelta

from waypost.jobs.queue import job
from waypost.jobs.runs import Run
from waypost.ledger import accruing, months


@job("Post what has accrued to the ledger", every=timedelta(days=1))
def post_accrued(run: Run) -> None:
    accruing.post_accrued(lambda done: run.progress(done, "Posting"))


@job("Close the books through {month}")
def close_month(run: Run, month: str) -> None:
    months.close_month(date.fromisoformat(f"{month}-01"))
