from datetime import timedelta

from etourism.departures.cancelling import call_off_stranded, stranded
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job(
    "Refund and tell the travellers of cancelled departures",
    every=timedelta(minutes=15),
    only_if=lambda: stranded().exists(),
)
def call_off_bookings(run: Run) -> dict[str, int]:
    return {"bookings": call_off_stranded()}
