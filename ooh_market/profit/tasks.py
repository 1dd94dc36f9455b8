from datetime import timedelta

from ooh_market.profit import bookings
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Count bookings by face and month", every=timedelta(hours=1))
def count_bookings(run: Run) -> None:
    bookings.count_bookings()
