from datetime import timedelta

from etourism.bookings.lifecycle import expire_overdue, forget_abandoned
from etourism.bookings.models import Booking
from etourism.bookings.payments import ask_for_balances
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job(
    "Expire trip holds and unanswered requests",
    every=timedelta(minutes=5),
    only_if=lambda: Booking.objects.overdue().exists(),
)
def expire_trip_requests(run: Run) -> dict[str, int]:
    return {"expired": expire_overdue()}


@job(
    "Ask travellers for balances that are due",
    every=timedelta(hours=6),
    only_if=lambda: Booking.objects.filter(is_billed=True).exists(),
)
def ask_for_trip_balances(run: Run) -> dict[str, int]:
    return {"asked": ask_for_balances(), "abandoned": forget_abandoned()}
