from datetime import timedelta

from etourism.bookings.models import Booking
from etourism.privacy.choices import end_visits, forget_old_clicks, forget_old_searches, forget_old_visits
from etourism.privacy.personal_data import finish_erasing
from etourism.visitors.models import Visitor
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


@job("Forget old visits to the trip site", every=timedelta(days=1), only_if=Visitor.objects.exists)
def forget_visits(run: Run) -> dict[str, int]:
    return {"clicks": forget_old_clicks(), "dropped": forget_old_visits() + forget_old_searches()}


@job(
    "Forget what travellers asked us to forget",
    every=timedelta(hours=1),
    only_if=lambda: (
        Visitor.objects.filter(visit_ends_at__isnull=False).exists()
        or Booking.objects.filter(is_to_be_erased=True).exists()
    ),
)
def keep_promises_to_forget(run: Run) -> dict[str, int]:
    return {"visits": end_visits(), "requests": finish_erasing()}
