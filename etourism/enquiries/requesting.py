"""Asking for a trip, and answering. A request holds its seats until it is answered or runs out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from decimal import Decimal

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from etourism.bookings import changes, lifecycle
from etourism.bookings.models import Booking, Method, Status
from etourism.bookings.notices import tell_operator, tell_traveller
from etourism.bookings.quotes import Party, adjusted, fares, total
from etourism.bookings.seats import lock_trip, reread, seat
from etourism.catalogue.models import SiteSettings, Trip
from etourism.visitors.models import Visitor
from waypost.core.money import format_money
from waypost.errors import Conflict, Refusal


@dataclass(frozen=True)
class Enquiry:
    name: str
    email: str
    party_size: int
    day: date | None = None
    """A departure's date, any other date, or none for "whenever you can"."""
    message: str = ""
    start_time: time | None = None
    children: int = 0
    """Of the party."""
    extras: Mapping[str, int] = field(default_factory=dict)
    language: str = ""
    """Of their mail. Empty takes the one being read."""


@transaction.atomic
def request_trip(
    trip: Trip, enquiry: Enquiry, visitor: Visitor | None = None, *, learn: bool = False
) -> Booking:
    """With `learn`, it also notes what brought the visitor to this trip."""
    lock_trip(trip.pk)
    if trip.is_hidden:
        raise Refusal(_("This trip is no longer offered."))
    request = lifecycle.draft(
        trip,
        Party(enquiry.party_size - enquiry.children, enquiry.children, enquiry.extras),
        enquiry.day,
        enquiry.start_time,
        name=enquiry.name,
        email=enquiry.email,
        message=enquiry.message,
        language=enquiry.language,
        expires_at=timezone.now() + timedelta(days=SiteSettings.current().answer_days),
        visitor=visitor,
    )
    if visitor and learn:
        lifecycle.note_origin(request, visitor)
    request.save()
    tell_traveller(request, "requested")
    tell_operator(request, "New request")
    return request


@transaction.atomic
def confirm(
    request: Booking,
    reply: str = "",
    day: date | None = None,
    price: Decimal | None = None,
    start_time: time | None = None,
) -> None:
    """`day` settles a request for any date, or moves one to a date agreed with the traveller.

    The party pays what it was shown, unless `price` is given. A day with another price needs one.
    """
    _reread_waiting(request)
    if not (day := day or request.date):
        raise Refusal("This request is for any date. Give the date that you are confirming.")
    before = request.date, request.departure_id
    seat(request, day, start_time or (request.departure if day == request.date else None))
    if price is not None:
        request.set_lines(adjusted(request.lines, price))
    elif before != (day, request.departure_id):
        _refuse_another_price(request)
    ways = ways_to_pay_for(request)
    request.is_billed = bool(ways) and request.price is not None
    request.method = Method.ON_THE_DAY if ways == [Method.ON_THE_DAY] else ""
    lifecycle.confirm(request, reply)


def ways_to_pay_for(request: Booking) -> list[Method]:
    """None until the operator chooses to take this trip's money here: card keys may be only for invoices."""
    is_chosen = request.trip.is_instant or SiteSettings.current().bills_requests
    return lifecycle.ways_to_pay() if is_chosen else []


@transaction.atomic
def decline(request: Booking, reply: str = "") -> None:
    _reread_waiting(request)
    lifecycle.end(request, Status.DECLINED, reply)


@transaction.atomic
def cancel(request: Booking, reply: str = "") -> None:
    """By the operator, before it leaves."""
    reread(request)
    if not request.can_cancel:
        raise Conflict("This request can no longer be cancelled.")
    changes.call_off(request, reply)


def _refuse_another_price(request: Booking) -> None:
    extras = [line for line in request.lines if not line.is_fare]
    listed = total((new := fares(request.trip, request.departure, request.party)) and new + extras)
    if listed not in (None, request.price):
        shown = "no price" if request.price is None else format_money(request.price)
        raise Conflict(
            f"That date costs this party {format_money(listed or Decimal(0))}, and they were shown {shown}. "
            "Give the price that you have agreed."
        )


def _reread_waiting(request: Booking) -> None:
    reread(request)
    if request.state != Status.WAITING:
        raise Conflict(f"{request} cannot be answered: it is {request.state.value}.")
