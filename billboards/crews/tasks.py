from datetime import timedelta

from billboards.crews.orders import follow_bookings
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Order postings and removals", every=timedelta(hours=1))
def order_field_work(run: Run) -> None:
    follow_bookings()
