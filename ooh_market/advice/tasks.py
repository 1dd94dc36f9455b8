from datetime import timedelta

from ooh_market.advice import advising
from ooh_market.recommendations.history import booked_lines
from waypost.core.models import Installation
from waypost.jobs.queue import TRAINING, job
from waypost.jobs.runs import Run


@job(
    "Work out price advice", queue=TRAINING, every=timedelta(days=1), only_if=lambda: booked_lines().exists()
)
def advise_on_prices(run: Run) -> dict[str, int]:
    found, advice = advising.work_out(Installation.current().today(), run.progress)
    run.on_completion(lambda: advising.store(found, advice))
    return {"faces": len(advice)}
