from datetime import timedelta

from ooh_market.recommendations.history import booked_lines
from ooh_market.recommendations.prospects import falling_empty, likely_buyers, store_openings
from waypost.core.models import Installation
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Find likely buyers", every=timedelta(hours=6), only_if=lambda: booked_lines().exists())
def find_prospects(run: Run) -> dict[str, int]:
    empty_from = falling_empty(Installation.current().today())
    prospects = likely_buyers(list(empty_from), run.progress) if empty_from else {}
    run.on_completion(lambda: store_openings(empty_from, prospects))
    return {"faces": len(empty_from)}
