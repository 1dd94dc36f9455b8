"""A booking in the ledger. What is paid ahead is deferred, and the price is earned on the day of the trip."""

from collections import defaultdict
from datetime import date
from decimal import Decimal

from django.db import transaction

from etourism.bookings.models import ENDED, ZERO, Booking, Status
from etourism.bookings.seats import reread
from waypost.core.models import Installation
from waypost.ledger.accruing import Progress, accrual
from waypost.ledger.models import Account
from waypost.ledger.posting import Transfer, restate


def save_with_books(booking: Booking) -> None:
    """How every change to a booking's money is stored. Hold its trip's lock."""
    earned_on = _earned_on(booking)
    booking.is_in_books = booking.is_billed and earned_on is not None
    booking.save()
    if booking.is_billed:
        # No party, and a label that names nobody: the ledger is never erased.
        restate(booking, str(booking), _transfers(booking, earned_on))


def enter_payment(booking: Booking, amount: Decimal, method: str, day: date | None = None) -> None:
    """A negative amount is a refund."""
    booking.payments.create(amount=amount, method=method, day=day or Installation.current().today())
    booking.paid, booking.is_billed = booking.paid + amount, True
    save_with_books(booking)


@accrual
def earn_trips(progress: Progress) -> None:
    today = Installation.current().today()
    for booking in Booking.objects.confirmed().filter(is_billed=True, is_in_books=False, date__lte=today):
        with transaction.atomic():
            reread(booking)
            save_with_books(booking)


def _earned_on(booking: Booking) -> date | None:
    installation = Installation.current()
    if booking.status in ENDED and booking.closed_at:
        return booking.closed_at.astimezone(installation.zone).date()
    is_due = booking.status == Status.CONFIRMED and booking.date and booking.date <= installation.today()
    return booking.date if is_due else None


def _transfers(booking: Booking, earned_on: date | None) -> dict[date, list[Transfer]]:
    """Each day's cash and revenue pass through deferred revenue. What is earned but unpaid is unbilled."""
    cash: dict[date, Decimal] = defaultdict(Decimal)
    for day, amount in booking.payments.values_list("day", "amount"):
        cash[day] += amount
    by_day, ahead, unpaid = {}, ZERO, ZERO
    for day in sorted({*cash, *filter(None, [earned_on])}):
        earned, tax = (booking.charge, booking.tax) if day == earned_on else (ZERO, ZERO)
        ahead += cash[day] - earned
        newly_unpaid = max(ZERO, -ahead) - unpaid
        unpaid += newly_unpaid
        by_day[day] = [
            Transfer(Account.CASH, Account.DEFERRED_REVENUE, cash[day]),
            Transfer(Account.DEFERRED_REVENUE, Account.TRIP_REVENUE, earned - tax),
            Transfer(Account.DEFERRED_REVENUE, Account.TAX, tax),
            Transfer(Account.UNBILLED_REVENUE, Account.DEFERRED_REVENUE, newly_unpaid),
        ]
    return by_day
