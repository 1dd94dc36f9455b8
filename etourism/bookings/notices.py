"""Mail about a booking. Each template's first line is its subject."""

from typing import Any

from django.conf import settings
from django.utils import timezone, translation

from etourism.bookings.models import Booking
from etourism.bookings.wording import cancellation_terms
from etourism.catalogue.models import SiteSettings
from waypost.core import mail
from waypost.core.models import Installation


def tell_traveller(booking: Booking, template: str, *, to: str = "", **context: Any) -> None:
    """In the language that they booked in, whoever or whatever caused it."""
    with (
        translation.override(booking.language or settings.LANGUAGE_CODE),
        timezone.override(Installation.current().zone),
    ):
        context |= {
            "booking": booking,
            "transfer_details": SiteSettings.current().transfer_details,
            "terms": cancellation_terms(booking, booking.date),
        }
        mail.send([to or booking.email], f"etourism/mail/{template}.txt", **context)


def tell_operator(booking: Booking, news: str) -> None:
    with translation.override(settings.LANGUAGE_CODE):
        mail.send_to_operator("etourism/mail/operator.txt", booking=booking, news=news)
