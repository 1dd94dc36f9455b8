"""How every booking begins, is confirmed and ends, whoever made it. Callers hold the trip's lock."""

from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import get_language

from etourism.bookings import cards
from etourism.bookings.accruals import save_with_books
from etourism.bookings.models import UNSETTLED, ZERO, Booking, Method, Status
from etourism.bookings.notices import tell_operator, tell_traveller
from etourism.bookings.quotes import Party, quote
from etourism.bookings.seats import reread, seat
from etourism.catalogue.models import SiteSettings, Terms, Trip
from etourism.visitors.models import Visitor
from etourism.visitors.recording import last_click, record_booking, source_for
from waypost.cards.paying import takes_cards, withdraw
from waypost.core.models import Installation

ABANDONED_KEPT = timedelta(days=30)
"""A card payment can still arrive for days after its checkout was left."""


def ways_to_pay() -> list[Method]:
    """With none, every trip is on request, and its money is settled outside Waypost."""
    site = SiteSettings.current()
    offered = takes_cards(), site.transfer_details, site.takes_payment_on_the_day
    return [method for method, is_offered in zip(Method, offered, strict=True) if is_offered]


def tax_percent() -> Decimal:
    own = SiteSettings.current().tax_percent
    return Installation.current().tax_percent if own is None else own


def draft(trip: Trip, party: Party, day: date | None, start_time: time | None, **fields: Any) -> Booking:
    """A booking that has found its seats, at today's prices and terms. It is not saved yet."""
    booking = Booking(
        trip=trip,
        party_size=party.size,
        children=party.children,
        tax_percent=tax_percent(),
        **{name: getattr(trip, name) for name in Terms.FIELDS} | {"created_at": timezone.now()} | fields,
    )
    booking.language = booking.language or get_language() or ""
    seat(booking, day, start_time)
    booking.set_lines(quote(trip, booking.departure, party))
    return booking


def note_origin(booking: Booking, visitor: Visitor) -> None:
    """What brought them to this trip. Only for a visitor who may be learned from."""
    click = last_click(visitor, booking.trip)
    booking.is_learned_from, booking.is_control = True, visitor.is_control
    booking.source = source_for(visitor, booking.trip)
    if click:
        booking.placement = click.served_list.placement if click.served_list else ""
        booking.position = click.position


def confirm(booking: Booking, reply: str = "") -> None:
    booking.status, booking.reply, booking.closed_at = Status.CONFIRMED, reply, timezone.now()
    note_what_is_asked(booking)
    save_with_books(booking)
    if booking.visitor and booking.is_learned_from:
        record_booking(booking.visitor, booking.trip, booking.email.lower())
    tell_traveller(booking, "confirmed", reply=reply)
    tell_operator(booking, "Request confirmed" if booking.is_request else "New booking")


def note_what_is_asked(booking: Booking) -> None:
    """Before a mail that says what to pay. If that is the whole balance, no job need ask for it again."""
    booking.balance_asked_at = timezone.now() if booking.due_now == booking.balance > 0 else None


def end(
    booking: Booking, status: Status, reply: str = "", *, kept: Decimal = ZERO, tell_us: bool = True
) -> None:
    """Frees the seats, and gives back all but `kept`. A checkout that is left ends in silence."""
    was_checkout = booking.status == Status.HELD
    booking.status, booking.reply, booking.closed_at, booking.kept = status, reply, timezone.now(), kept
    refund = booking.refund_owed
    save_with_books(booking)
    cards.give_back(booking)
    if status == Status.CANCELLED:
        withdraw(booking)
    if was_checkout and not reply:
        return
    address = booking.email
    if booking.is_to_be_erased and not booking.refund_owed:
        # The traveller is told one last time. That mail holds their address, so a job comes back for it.
        booking.erase_traveller()
        Booking.objects.filter(pk=booking.pk).update(is_to_be_erased=True)
    tell_traveller(booking, "ended", to=address, reply=reply, refund=refund)
    if tell_us:
        tell_operator(booking, f"{'Request' if booking.is_request else 'Booking'} {status.value}")


def expire_overdue() -> int:
    overdue = list(Booking.objects.overdue())
    for booking in overdue:
        with transaction.atomic():
            reread(booking)
            if booking.status in UNSETTLED and booking.state == Status.EXPIRED:
                end(booking, Status.EXPIRED)
    return len(overdue)


def forget_abandoned() -> int:
    """Those who left a checkout asked us to keep nothing."""
    left = Booking.objects.filter(
        is_request=False, status=Status.EXPIRED, paid=0, expires_at__lt=timezone.now() - ABANDONED_KEPT
    )
    dropped = left.filter(method="").delete()[0]
    for booking in left.exclude(email=""):
        booking.erase_traveller()
        dropped += 1
    return dropped
