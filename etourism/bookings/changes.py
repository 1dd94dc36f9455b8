"""Moving and cancelling a booking, by the terms that stood when it was made."""

from dataclasses import asdict
from datetime import date, time
from decimal import Decimal

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from etourism.bookings import cards, lifecycle
from etourism.bookings.accruals import save_with_books
from etourism.bookings.checkout import Details
from etourism.bookings.models import ENDED, ZERO, Booking, Status
from etourism.bookings.notices import tell_operator, tell_traveller
from etourism.bookings.quotes import Line, adjusted, fares, total
from etourism.bookings.seats import reread, seat
from etourism.catalogue.models import Departure
from waypost.core.money import round_money
from waypost.core.tokens import new_token
from waypost.errors import Conflict, Refusal


def cancellation_fee(booking: Booking) -> Decimal:
    """What is kept if the traveller cancels now. It is never more than they have paid."""
    if booking.status != Status.CONFIRMED or _is_called_off(booking):
        return ZERO
    fee = round_money(booking.charge * booking.fee_percent(booking.date) / 100)
    return max(ZERO, min(booking.paid - cards.going_back(booking), fee))


@transaction.atomic
def cancel(booking: Booking, reply: str = "", *, fee_seen: Decimal | None = None) -> None:
    """At the traveller's wish. With `fee_seen`, they pay no fee that they were not shown."""
    reread(booking)
    if not booking.can_cancel:
        raise Conflict(_("This can no longer be cancelled."))
    fee = cancellation_fee(booking)
    if fee_seen is not None and fee > fee_seen:
        raise Conflict(_("The refund has changed since this page was opened. Check it again."))
    lifecycle.end(booking, Status.CANCELLED, reply, kept=fee)


@transaction.atomic
def call_off(booking: Booking, reply: str = "", *, tell_us: bool = True) -> None:
    """The operator cancels, so all that was paid goes back."""
    reread(booking)
    if booking.state in ENDED:
        raise Conflict(f"{booking} is {booking.state.value} already.")
    lifecycle.end(booking, Status.CANCELLED, reply, tell_us=tell_us)


def can_change_date(booking: Booking) -> bool:
    """Only while cancelling is free. Otherwise a move to a far date would be a way round the fee."""
    is_open = booking.status == Status.CONFIRMED and booking.can_cancel and not _is_called_off(booking)
    return is_open and booking.is_billed and not booking.fee_percent(booking.date)


def lines_on(booking: Booking, departure: Departure | None) -> list[Line]:
    """That day's fares, with the extras and any adjustment as they were agreed."""
    new = fares(booking.trip, departure, booking.party)
    if not new:
        return booking.lines
    lines = new + [line for line in booking.lines if not line.is_fare]
    return lines if (total(lines) or ZERO) >= 0 else adjusted(lines, ZERO)


@transaction.atomic
def change_date(booking: Booking, day: date, start_time: time | None, price_seen: Decimal | None) -> None:
    """The traveller's own move, to one of the trip's departures."""
    reread(booking)
    if not can_change_date(booking):
        raise Conflict(_("The date can no longer be changed here. Please get in touch with us."))
    _move(booking, day, start_time)
    if booking.departure is None or booking.trip.is_hidden:
        raise Refusal(_("That date is on request."))
    booking.set_lines(lines_on(booking, booking.departure))
    if booking.price != price_seen:
        raise Conflict(_("The dates or prices have changed. Check them, and send it again."))
    _settle_move(booking)
    tell_operator(booking, "Date changed")


@transaction.atomic
def move(booking: Booking, day: date, start_time: time | None = None, *, keep_price: bool = True) -> None:
    """By staff, whatever the terms."""
    reread(booking)
    if booking.status != Status.CONFIRMED:
        raise Conflict("Only a confirmed booking can be moved.")
    _move(booking, day, start_time)
    if not keep_price:
        booking.set_lines(lines_on(booking, booking.departure))
    _settle_move(booking)


@transaction.atomic
def correct_details(booking: Booking, details: Details) -> None:
    """Whoever has the old address has the link too, so a new address gets a new link, with the ticket."""
    reread(booking)
    is_readdressed = details.email.lower() != booking.email.lower()
    if is_readdressed:
        booking.mail().delete()
        booking.token = new_token()
    for name, value in asdict(details).items():
        setattr(booking, name, value)
    booking.save()
    if is_readdressed and booking.status == Status.CONFIRMED:
        tell_traveller(booking, "confirmed")


@transaction.atomic
def check_in(booking: Booking, *, is_here: bool = True) -> None:
    reread(booking)
    if booking.status != Status.CONFIRMED:
        raise Conflict(f"{booking} is {booking.state.value}.")
    if booking.date is None or booking.date > booking.today():
        raise Refusal(_("Check-in opens on the day of the trip."))
    booking.checked_in_at = (booking.checked_in_at or timezone.now()) if is_here else None
    booking.save(update_fields=["checked_in_at"])


def _is_called_off(booking: Booking) -> bool:
    """Its departure is cancelled, and the job has not reached it yet."""
    return bool(booking.departure and booking.departure.cancelled_at)


def _move(booking: Booking, day: date, start_time: time | None) -> None:
    before = booking.date, booking.departure_id
    seat(booking, day, start_time)
    if (booking.date, booking.departure_id) == before:
        raise Conflict(_("The booking is on that date already."))


def _settle_move(booking: Booking) -> None:
    booking.checked_in_at, refund = None, booking.refund_owed
    lifecycle.note_what_is_asked(booking)
    save_with_books(booking)
    cards.give_back(booking)
    tell_traveller(booking, "moved", refund=refund)
