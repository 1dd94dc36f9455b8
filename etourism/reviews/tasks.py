from datetime import timedelta

from etourism.bookings.models import Booking
from etourism.catalogue.models import SiteSettings
from etourism.reviews.reviewing import invite_travellers
from waypost.core.models import Installation
from waypost.jobs.queue import job
from waypost.jobs.runs import Run


def _is_wanted() -> bool:
    is_on = Installation.current().has_trips and SiteSettings.current().invites_reviews
    return is_on and Booking.objects.confirmed().exists()


@job("Invite travellers to review their trip", every=timedelta(hours=6), only_if=_is_wanted)
def invite_reviews(run: Run) -> dict[str, int]:
    return {"invited": invite_travellers() if _is_wanted() else 0}
