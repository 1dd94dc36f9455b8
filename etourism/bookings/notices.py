"""Mail about a booking. Each template's first line is its subject."""

from decimal import Decimal
from typing import Any

from django.utils import timezone

from etourism.bookings.models import Booking
from etourism.bookings.wording import cancellation_terms
from etourism.catalogue.languages import speaking
from etourism.catalogue.models import SiteSettings
from etourism.glossary.lookup import translated
from etourism.glossary.models import Part
from waypost.core import mail
from waypost.core.languages import in_main_language
from waypost.core.models import Installation
from waypost.core.money import format_money


def tell_traveller(booking: Booking, template: str, *, to: str = "", **context: Any) -> None:
    """In the language that they booked in, whoever or whatever caused it."""
    with (
        speaking(booking.language),
        timezone.override(Installation.current().zone),
    ):
        context |= {
            "booking": booking,
            "transfer_details": translated(Part.TRANSFER_DETAILS, SiteSettings.current().transfer_details),
            "terms": cancellation_terms(booking, booking.date),
        }
        mail.send([to or booking.email], f"etourism/mail/{template}.txt", **context)


def tell_operator(booking: Booking, news: str, *amounts: Decimal) -> None:
    """The amounts fill the `{}` in the news, written as staff read them whoever caused it."""
    with in_main_language():
        news = news.format(*map(format_money, amounts))
    mail.send_to_operator("etourism/mail/operator.txt", booking=booking, news=news)
