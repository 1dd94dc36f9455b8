"""Booking at once: hold the seats, say who travels, then pay by card or confirm the email address."""

from dataclasses import asdict, dataclass
from datetime import date, time, timedelta
from decimal import Decimal

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from etourism.bookings import lifecycle
from etourism.bookings.models import Booking, Method, Status
from etourism.bookings.notices import tell_traveller
from etourism.bookings.quotes import Party, adjusted
from etourism.bookings.seats import lock_trip, reread, seat
from etourism.catalogue.models import SiteSettings, Trip
from etourism.visitors.models import Visitor
from waypost.errors import Conflict, Refusal

PRICE_STANDS = timedelta(days=1)
"""A checkout can be finished this long after it began, while its seats are still free."""


@dataclass(frozen=True)
class Details:
    name: str
    email: str = ""
    phone: str = ""
    travellers: str = ""
    pickup: str = ""
    message: str = ""


def is_booked_at_once(trip: Trip) -> bool:
    return trip.is_instant and bool(lifecycle.ways_to_pay())


def ways_for(booking: Booking) -> list[Method]:
    """What is free has nothing to pay, so only its address is confirmed."""
    return lifecycle.ways_to_pay() if booking.price else [Method.ON_THE_DAY]


@transaction.atomic
def hold(
    trip: Trip,
    party: Party,
    day: date,
    start_time: time | None = None,
    visitor: Visitor | None = None,
    *,
    learn: bool = False,
) -> Booking:
    """Whoever goes back to choose again gives up the seats that they were holding on this trip."""
    lock_trip(trip.pk)
    if trip.is_hidden or not is_booked_at_once(trip):
        raise Refusal(_("This trip cannot be booked at once."))
    for earlier in visitor.bookings.filter(trip=trip, status=Status.HELD) if visitor else ():
        earlier.expires_at = timezone.now()
        lifecycle.end(earlier, Status.EXPIRED)
    fields = {"is_request": False, "is_billed": True, "status": Status.HELD, "visitor": visitor}
    booking = lifecycle.draft(trip, party, day, start_time, expires_at=timezone.now() + _hold(), **fields)
    if booking.departure is None or booking.price is None:
        raise Refusal(_("That date is on request."))
    if visitor and learn:
        lifecycle.note_origin(booking, visitor)
    booking.save()
    return booking


@transaction.atomic
def give_details(booking: Booking, details: Details, method: Method) -> None:
    """The hold starts again, so that there is time to pay."""
    _resume(booking)
    if method not in ways_for(booking):
        raise Refusal(_("Choose one of the ways to pay that are shown."))
    for name, value in asdict(details).items():
        setattr(booking, name, value)
    booking.method, booking.language = method, get_language() or ""
    booking.expires_at = timezone.now() + _hold()
    booking.save()
    if method != Method.CARD:
        link = reverse("trips:confirm_email", args=[booking.token, _email_key(booking)])
        tell_traveller(booking, "confirm_email", link=link)


def is_email_key(booking: Booking, key: str) -> bool:
    is_awaited = booking.email and booking.method in (Method.TRANSFER, Method.ON_THE_DAY)
    return bool(is_awaited) and constant_time_compare(key, _email_key(booking))


@transaction.atomic
def confirm_email(booking: Booking, key: str) -> None:
    reread(booking)
    if not is_email_key(booking, key):
        raise Refusal(_("This link is out of date. Use the one in our latest email."))
    if booking.status != Status.CONFIRMED:
        _resume(booking)
        lifecycle.confirm(booking)


@transaction.atomic
def book_for_caller(
    trip: Trip,
    party: Party,
    day: date,
    start_time: time | None,
    details: Details,
    method: str,
    price: Decimal | None = None,
    language: str = "",
) -> Booking:
    """Staff vouch for the traveller, so it is confirmed at once. `price` replaces the listed one."""
    lock_trip(trip.pk)
    fields = {"is_request": False, "is_billed": True, "method": method, "expires_at": timezone.now()}
    booking = lifecycle.draft(trip, party, day, start_time, language=language, **fields, **asdict(details))
    if price is not None:
        booking.set_lines(adjusted(booking.lines, price))
    if booking.price is None:
        raise Refusal("This trip has no price for that date. Give the price that you agreed.")
    lifecycle.confirm(booking)
    return booking


def can_resume(booking: Booking) -> bool:
    is_open = booking.status in (Status.HELD, Status.EXPIRED) and not booking.is_request
    return is_open and timezone.now() < booking.created_at + PRICE_STANDS and not booking.payments.exists()


def retake_seats(booking: Booking) -> None:
    """A hold that ran out has its seats again if nobody took them. Otherwise this refuses."""
    if booking.departure is None:
        raise Conflict(_("That departure has been cancelled."))
    seat(booking, booking.date, booking.departure)


def _resume(booking: Booking) -> None:
    reread(booking)
    if not can_resume(booking):
        raise Conflict(_("This checkout is over."))
    retake_seats(booking)
    booking.status, booking.closed_at = Status.HELD, None


def _hold() -> timedelta:
    return timedelta(minutes=SiteSettings.current().hold_minutes)


def _email_key(booking: Booking) -> str:
    """Whoever fills in the checkout knows its token, so the mail carries a second secret."""
    return salted_hmac(__name__, f"{booking.token}:{booking.email}", algorithm="sha256").hexdigest()[:32]
