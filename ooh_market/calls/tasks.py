from datetime import timedelta

from ooh_market.calls import finding
from ooh_market.recommendations.history import booked_lines
from waypost.core.models import Installation
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Work out the call list", every=timedelta(hours=6), only_if=lambda: booked_lines().exists())
def find_prospects(run: Run) -> dict[str, int]:
    found = finding.find_calls(Installation.current().today(), run.progress)
    run.on_completion(lambda: finding.store(found))
    return {"calls": len(found)}
