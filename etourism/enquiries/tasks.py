from datetime import timedelta

from etourism.bookings.models import Booking
from etourism.enquiries.requesting import expire_overdue
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job(
    "Expire unanswered trip requests",
    every=timedelta(minutes=5),
    only_if=lambda: Booking.objects.overdue().exists(),
)
def expire_trip_requests(run: Run) -> dict[str, int]:
    return {"expired": expire_overdue()}
