"""Asking for a trip, and answering. A request holds its seats until it is answered or runs out."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from django.db import transaction
from django.db.models import OuterRef, Subquery, Sum
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from etourism.catalogue.models import Departure, SiteSettings, Trip
from etourism.enquiries.models import TripRequest
from etourism.visitors.models import Visitor
from etourism.visitors.recording import last_click, source_for
from waypost.core import mail
from waypost.core.models import Installation
from waypost.core.money import format_money
from waypost.errors import Conflict, Refusal

LARGEST_PARTY = 40
Status = TripRequest.Status


@dataclass(frozen=True)
class Enquiry:
    name: str
    email: str
    party_size: int
    day: date | None = None
    """A departure's date, any other date, or none for "whenever you can"."""
    message: str = ""


def seats_taken(departure: Departure) -> int:
    """By date, so that a request made before the departure was added counts too."""
    held = TripRequest.objects.holding_seats().filter(trip=departure.trip_id, date=departure.date)
    return held.aggregate(seats=Sum("party_size"))["seats"] or 0


def seats_taken_of_each() -> Subquery:
    """The same, to annotate departures with."""
    held = TripRequest.objects.holding_seats().filter(trip=OuterRef("trip"), date=OuterRef("date"))
    return Subquery(held.order_by().values("trip").annotate(seats=Sum("party_size")).values("seats"))


def coming_departures(trip: Trip) -> list[tuple[Departure, int | None]]:
    """Each with its seats left; None where there is no limit."""
    held = TripRequest.objects.holding_seats().filter(trip=trip).order_by().values_list("date")
    taken = dict(held.annotate(Sum("party_size")))
    return [
        (each, None if each.seats is None else max(0, each.seats - taken.get(each.date, 0)))
        for each in trip.departures.filter(date__gte=Installation.current().today())
    ]


@transaction.atomic
def request_trip(
    trip: Trip, enquiry: Enquiry, visitor: Visitor | None = None, *, learn: bool = False
) -> TripRequest:
    """With `learn`, it also notes what brought the visitor to this trip."""
    _lock(trip.pk)
    if trip.is_hidden:
        raise Refusal(_("This trip is no longer offered."))
    if not 1 <= enquiry.party_size <= LARGEST_PARTY:
        raise Refusal(_("A party is 1 to %d travellers.") % LARGEST_PARTY)
    click = last_click(visitor, trip) if visitor and learn else None
    request = TripRequest(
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
    _place(request, enquiry.day)
    request.price = _listed_price(request)
    request.save()
    _tell_both(request)
    return request


@transaction.atomic
def confirm(
    request: TripRequest, reply: str = "", day: date | None = None, price: Decimal | None = None
) -> None:
    """`day` settles a request for any date, or moves one to a date agreed with the traveller.

    The party pays what it was shown, unless `price` is given. A day with another price needs one.
    """
    _reread_waiting(request)
    if not (day := day or request.date):
        raise Refusal("This request is for any date. Give the date that you are confirming.")
    is_moved = day != request.date
    _place(request, day)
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
def decline(request: TripRequest, reply: str = "") -> None:
    _reread_waiting(request)
    _close(request, Status.DECLINED, reply)


@transaction.atomic
def cancel(request: TripRequest, reply: str = "") -> None:
    _reread(request)
    if not request.can_cancel:
        raise Conflict(_("This request can no longer be cancelled."))
    _close(request, Status.CANCELLED, reply)


def check_departure_change(departure: Departure, day: date, seats: int | None) -> None:
    """Call it in the transaction that saves the change, before the departure's fields are set."""
    _lock(departure.trip_id)
    if taken := seats_taken(departure):
        if day != departure.date:
            raise Conflict(
                "Travellers hold seats on this date. Add another departure, or cancel their requests."
            )
        if seats is not None and seats < taken:
            raise Conflict(f"{taken} seats are confirmed or held. Cancel requests before going below that.")


def check_departure_removal(departure: Departure) -> None:
    """Requests that have ended keep their date without it. Call it in the transaction that deletes."""
    _lock(departure.trip_id)
    if departure.date >= Installation.current().today() and (taken := seats_taken(departure)):
        raise Conflict(
            f"{taken} seats on {departure.date} are confirmed or held. Cancel those requests first."
        )


def expire_overdue() -> int:
    overdue = list(TripRequest.objects.overdue())
    for request in overdue:
        with transaction.atomic():
            _reread(request)
            if request.status == Status.WAITING:
                _close(request, Status.EXPIRED, "")
    return len(overdue)


def _lock(trip_id: int) -> None:
    """Whatever counts or takes a trip's seats holds this first."""
    Trip.objects.select_for_update(no_key=True).values("pk").get(pk=trip_id)


def _reread(request: TripRequest) -> None:
    _lock(request.trip_id)
    request.refresh_from_db()


def _reread_waiting(request: TripRequest) -> None:
    _reread(request)
    if request.state != Status.WAITING:
        raise Conflict(f"{request} cannot be answered: it is {request.state.value}.")


def _place(request: TripRequest, day: date | None) -> None:
    """Put a request on a day, and on that day's departure if there is one."""
    trip = request.trip
    if day and day < Installation.current().today():
        raise Refusal(_("That date has passed."))
    departure = trip.departures.filter(date=day).first() if day else None
    if departure and departure.seats is not None:
        own = request.party_size if request.pk and request.date == day else 0
        left = max(0, departure.seats - seats_taken(departure) + own)
        if left < request.party_size:
            few = (
                ngettext("Only %d seat is left on that date.", "Only %d seats are left on that date.", left)
                % left
            )
            raise Conflict(few if left else _("That date is full."))
    request.date, request.departure = day, departure


def _listed_price(request: TripRequest) -> Decimal | None:
    price = request.trip.price_on(request.departure)
    return None if price is None else request.trip.party_price(price, request.party_size)


def _close(request: TripRequest, status: str, reply: str) -> None:
    request.status, request.reply, request.closed_at = status, reply, timezone.now()
    request.save()
    if request.is_to_be_erased and status != Status.CONFIRMED:
        _erase_and_tell(request)
    else:
        _tell_both(request)


def _erase_and_tell(request: TripRequest) -> None:
    """The traveller is told one last time. That mail holds their address, so a job comes back for it."""
    address, reply = request.email, request.reply
    request.erase_traveller()
    TripRequest.objects.filter(pk=request.pk).update(is_to_be_erased=True)
    mail.send_to_operator("etourism/mail/operator.txt", trip_request=request)
    mail.send([address], "etourism/mail/traveller.txt", trip_request=request, reply=reply)


def _tell_both(request: TripRequest) -> None:
    mail.send([request.email], "etourism/mail/traveller.txt", trip_request=request, reply=request.reply)
    mail.send_to_operator("etourism/mail/operator.txt", trip_request=request)
