from datetime import date

from etourism.bookings import cards, payments
from etourism.bookings.accruals import enter_payment
from etourism.bookings.models import ENDED, ZERO, Booking, Method, Status
from etourism.bookings.seats import lock_trip, reread
from waypost.cards.models import CardPayment, CardRefund
from waypost.cards.tills import Till, till_for


@till_for(Booking)
class BookingTill(Till):
    def lock(self, record: Booking) -> None:
        lock_trip(record.trip_id)

    def paid(self, record: Booking, payment: CardPayment) -> None:
        payments.receive(record, payment.amount, Method.CARD, payment.paid_on)

    def refunded(self, record: Booking, refund: CardRefund, day: date) -> None:
        reread(record)
        if record.status in ENDED and not refund.is_chargeback:  # made in Stripe's dashboard, it waives a fee
            record.kept = max(ZERO, min(record.kept, record.paid - refund.amount))
        if record.status == Status.CONFIRMED and not refund.is_chargeback and not cards.was_asked_for(refund):
            payments.allow_for_refund(record, refund.amount)
        enter_payment(record, -refund.amount, Method.CARD, day)

    def refund_undone(self, record: Booking, refund: CardRefund, day: date) -> None:
        reread(record)
        enter_payment(record, refund.amount, Method.CARD, day)
