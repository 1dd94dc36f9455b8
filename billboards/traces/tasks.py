from datetime import timedelta

from billboards.traces import summaries
from billboards.traces.positions import expired_trails
from waypost.jobs.queue import TRAINING, job
from waypost.jobs.runs import Run


@job("Summarise the traces", queue=TRAINING, every=timedelta(minutes=10), only_if=summaries.is_stale)
def summarise_traces(run: Run) -> None:
    summaries.summarise()


@job("Forget expired positions", every=timedelta(minutes=1), only_if=lambda: expired_trails().exists())
def forget_positions(run: Run) -> dict[str, int]:
    return {"vehicles": expired_trails().delete()[0]}
