"""Money for a booking: taking it, asking for it, and giving it back."""

from datetime import date, timedelta
from decimal import Decimal

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from etourism.bookings import cards, lifecycle
from etourism.bookings.accruals import enter_payment, save_with_books
from etourism.bookings.checkout import retake_seats
from etourism.bookings.models import ENDED, ZERO, Booking, Bookings, Method, Status
from etourism.bookings.notices import tell_operator, tell_traveller
from etourism.bookings.quotes import adjusted
from etourism.bookings.seats import reread
from etourism.catalogue.models import Trip, days_by_zone, is_past
from waypost.core.models import Installation
from waypost.core.money import check_whole, format_money, round_money
from waypost.errors import Conflict, Refusal

DAYS_TO_PAY = timedelta(days=3)
"""After so long, what was asked for and has not come shows on Today."""


@transaction.atomic
def receive(booking: Booking, amount: Decimal, method: str, day: date | None = None) -> None:
    """Money that has arrived is never refused. It confirms a checkout, or goes back if it cannot be used."""
    reread(booking)
    is_checkout = booking.status in (Status.HELD, Status.EXPIRED) and not booking.is_request
    is_seated = is_checkout and _gets_its_seats(booking)
    if is_checkout and not is_seated and booking.status == Status.HELD:
        lifecycle.end(booking, Status.EXPIRED)
    if is_seated:
        booking.status = Status.CONFIRMED
    enter_payment(booking, amount, method, day)
    surplus = booking.refund_owed
    cards.give_back(booking)
    if is_seated:
        lifecycle.confirm(booking)
    elif booking.status in ENDED:
        tell_traveller(booking, "too_late", amount=amount)
        tell_operator(booking, "A payment of {} came too late, and goes back", amount)
    else:
        tell_traveller(booking, "paid", amount=amount, refund=surplus)


@transaction.atomic
def record_payment(booking: Booking, amount: Decimal, method: str, day: date | None = None) -> None:
    """For money that staff or a guide took. From then on Waypost keeps the booking's balance."""
    reread(booking)
    if booking.status != Status.CONFIRMED or booking.price is None:
        raise Conflict("Only a confirmed booking with a price takes payments.")
    _check(booking, amount, booking.price - booking.paid, day, "is left to pay")
    receive(booking, amount, method, day)


@transaction.atomic
def record_refund(booking: Booking, amount: Decimal, day: date | None = None) -> None:
    """For what could not go back to a card, once staff have sent it."""
    reread(booking)
    _check(booking, amount, booking.refund_owed - cards.going_back(booking), day, "is owed to the traveller")
    enter_payment(booking, -amount, Method.TRANSFER, day)
    tell_traveller(booking, "refunded", amount=amount)


@transaction.atomic
def refund(booking: Booking, amount: Decimal, reply: str = "") -> None:
    """Takes an amount off the price, or off the fee that was kept. What is then overpaid goes back."""
    reread(booking)
    if booking.state not in (Status.CONFIRMED, Status.CANCELLED):
        raise Conflict(f"{booking} is {booking.state.value}, so it has nothing to refund.")
    _check(booking, amount, booking.charge, None, "can be taken off")
    owed_before = booking.refund_owed
    if booking.status == Status.CANCELLED:
        booking.kept -= amount
    else:
        booking.set_lines(adjusted(booking.lines, booking.charge - amount))
    going_back = booking.refund_owed - owed_before
    save_with_books(booking)
    cards.give_back(booking)
    tell_traveller(booking, "reduced", amount=amount, refund=going_back, reply=reply)


def allow_for_refund(booking: Booking, amount: Decimal) -> None:
    """Staff gave this back in Stripe's dashboard. It comes off the price, so that it is not asked for again.

    Call it just before the refund is entered, which saves the booking.
    """
    given = min(booking.charge, amount - max(ZERO, booking.refund_owed - cards.going_back(booking)))
    if given <= 0:
        return
    had_paid_deposit = booking.paid >= round_money(booking.charge * booking.deposit_percent / 100)
    booking.set_lines(adjusted(booking.lines, booking.charge - given))
    if had_paid_deposit and booking.charge:  # what is left of it is then enough
        left = int(100 * (booking.paid - amount) / booking.charge)
        booking.deposit_percent = max(0, min(booking.deposit_percent, left))
    tell_operator(booking, "Refunded {} in Stripe, off the price. It keeps its seats", given)


def balances_to_ask_for() -> list[Booking]:
    waiting = Booking.objects.unpaid().filter(balance_asked_at=None).exclude(method=Method.ON_THE_DAY)
    dates = list(waiting.values_list("pk", "date", "balance_days", "trip__timezone"))
    today = {zone: Trip(timezone=zone).today() for zone in {zone for *_, zone in dates}}
    due = [pk for pk, day, ahead, zone in dates if day and 0 <= (day - today[zone]).days <= ahead]
    return list(Booking.objects.in_bulk(due).values())


def ask_for_balances() -> int:
    asked = 0
    for booking in balances_to_ask_for():
        with transaction.atomic():
            reread(booking)
            if booking.due_now and not booking.balance_asked_at:
                booking.balance_asked_at = timezone.now()
                booking.save(update_fields=["balance_asked_at"])
                tell_traveller(booking, "balance")
                asked += 1
    return asked


def late_payers() -> Bookings:
    before = timezone.now() - DAYS_TO_PAY
    was_asked = Q(balance_asked_at__lt=before) | Q(paid=0, closed_at__lt=before)
    has_travelled = is_past(days_by_zone())
    return Booking.objects.unpaid().filter(has_travelled | (was_asked & ~Q(method=Method.ON_THE_DAY)))


def _gets_its_seats(booking: Booking) -> bool:
    try:
        retake_seats(booking)
    except Refusal:
        return False
    # Once told that their money is coming back, they may have made other plans.
    return bool(booking.email) and not booking.payments.exists()


def _check(booking: Booking, amount: Decimal, most: Decimal, day: date | None, meaning: str) -> None:
    check_whole(amount)
    if amount <= 0:
        raise Refusal("Give an amount above zero.")
    if amount > most:
        raise Conflict(f"Only {format_money(max(most, Decimal(0)))} {meaning}.")
    installation = Installation.current()
    if day and not booking.created_at.astimezone(installation.zone).date() <= day <= installation.today():
        raise Refusal("Give a day from when the booking was made to today.")
