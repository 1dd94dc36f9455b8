from datetime import timedelta

from billboards.delivery import matching, retention
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Pack old plays", every=timedelta(hours=6), only_if=retention.has_old_plays)
def pack_old_plays(run: Run) -> dict[str, int]:
    return {"packed": retention.pack_old_plays()}


@job("Match plays to contracts", every=timedelta(minutes=10), only_if=lambda: matching.matchable().exists())
def match_plays(run: Run) -> dict[str, int]:
    return {"matched": matching.match_plays()}
