"""Asking for a trip, and answering. A request holds its seats until it is answered or runs out."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from etourism.bookings.models import Booking
from etourism.bookings.seats import lock_trip, reread, seat
from etourism.catalogue.models import SiteSettings, Trip
from etourism.visitors.models import Visitor
from etourism.visitors.recording import last_click, source_for
from waypost.core import mail
from waypost.core.money import format_money
from waypost.errors import Conflict, Refusal

LARGEST_PARTY = 40
Status = Booking.Status


@dataclass(frozen=True)
class Enquiry:
    name: str
    email: str
    party_size: int
    day: date | None = None
    """A departure's date, any other date, or none for "whenever you can"."""
    message: str = ""


@transaction.atomic
def request_trip(
    trip: Trip, enquiry: Enquiry, visitor: Visitor | None = None, *, learn: bool = False
) -> Booking:
    """With `learn`, it also notes what brought the visitor to this trip."""
    lock_trip(trip.pk)
    if trip.is_hidden:
        raise Refusal(_("This trip is no longer offered."))
    if not 1 <= enquiry.party_size <= LARGEST_PARTY:
        raise Refusal(_("A party is 1 to %d travellers.") % LARGEST_PARTY)
    click = last_click(visitor, trip) if visitor and learn else None
    request = Booking(
        trip=trip,
        party_size=enquiry.party_size,
        name=enquiry.name,
        email=enquiry.email,
        message=enquiry.message,
        expires_at=timezone.now() + timedelta(days=SiteSettings.current().answer_days),
        visitor=visitor,
        source=source_for(visitor, trip) if visitor and learn else "",
        placement=click.served_list.placement if click and click.served_list else "",
        position=click.position if click else None,
    )
    seat(request, enquiry.day)
    request.price = _listed_price(request)
    request.save()
    _tell_both(request)
    return request


@transaction.atomic
def confirm(request: Booking, reply: str = "", day: date | None = None, price: Decimal | None = None) -> None:
    """`day` settles a request for any date, or moves one to a date agreed with the traveller.

    The party pays what it was shown, unless `price` is given. A day with another price needs one.
    """
    _reread_waiting(request)
    if not (day := day or request.date):
        raise Refusal("This request is for any date. Give the date that you are confirming.")
    is_moved = day != request.date
    seat(request, day)
    if price is not None:
        request.price = price
    elif is_moved and (listed := _listed_price(request)) not in (None, request.price):
        shown = "no price" if request.price is None else format_money(request.price)
        raise Conflict(
            f"That date costs this party {format_money(listed)}, and they were shown {shown}. "
            "Give the price that you have agreed."
        )
    _close(request, Status.CONFIRMED, reply)


@transaction.atomic
def decline(request: Booking, reply: str = "") -> None:
    _reread_waiting(request)
    _close(request, Status.DECLINED, reply)


@transaction.atomic
def cancel(request: Booking, reply: str = "") -> None:
    reread(request)
    if not request.can_cancel:
        raise Conflict(_("This request can no longer be cancelled."))
    _close(request, Status.CANCELLED, reply)


def expire_overdue() -> int:
    overdue = list(Booking.objects.overdue())
    for request in overdue:
        with transaction.atomic():
            reread(request)
            if request.status == Status.WAITING:
                _close(request, Status.EXPIRED, "")
    return len(overdue)


def _reread_waiting(request: Booking) -> None:
    reread(request)
    if request.state != Status.WAITING:
        raise Conflict(f"{request} cannot be answered: it is {request.state.value}.")


def _listed_price(request: Booking) -> Decimal | None:
    price = request.trip.price_on(request.departure)
    return None if price is None else request.trip.party_price(price, request.party_size)


def _close(request: Booking, status: str, reply: str) -> None:
    request.status, request.reply, request.closed_at = status, reply, timezone.now()
    request.save()
    if request.is_to_be_erased and status != Status.CONFIRMED:
        _erase_and_tell(request)
    else:
        _tell_both(request)


def _erase_and_tell(request: Booking) -> None:
    """The traveller is told one last time. That mail holds their address, so a job comes back for it."""
    address, reply = request.email, request.reply
    request.erase_traveller()
    Booking.objects.filter(pk=request.pk).update(is_to_be_erased=True)
    mail.send_to_operator("etourism/mail/operator.txt", trip_request=request)
    mail.send([address], "etourism/mail/traveller.txt", trip_request=request, reply=reply)


def _tell_both(request: Booking) -> None:
    mail.send([request.email], "etourism/mail/traveller.txt", trip_request=request, reply=request.reply)
    mail.send_to_operator("etourism/mail/operator.txt", trip_request=request)
