"""What bookings ask of the card module. `till` hears its answers."""

from contextlib import suppress
from datetime import timedelta
from decimal import Decimal

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from etourism.bookings.models import ZERO, Booking, Bookings, Status
from waypost.cards import paying
from waypost.cards.models import CardPayment, CardRefund
from waypost.errors import Refusal
from waypost.ledger.models import type_of

OWN_KEY = "refund "


def payment_page(booking: Booking, amount: Decimal) -> str:
    """The address at which to pay. Call it outside a transaction."""
    is_held = booking.status == Status.HELD
    return paying.start_payment(
        booking,
        amount,
        str(booking),
        return_to=booking.get_absolute_url(),
        email=booking.email,
        good_for=booking.expires_at - timezone.now() if is_held else timedelta(hours=1),
        title=_("Booking %s") % booking.reference,
        language=get_language() or "",
    ).url


def going_back(booking: Booking) -> Decimal:
    """Refunds that are asked for and not sent yet, and so are still in `paid`."""
    return sum(_asked().filter(payment__record_id=booking.pk).values_list("amount", flat=True), ZERO)


def was_asked_for(refund: CardRefund) -> bool:
    """By `give_back`, and not made in Stripe's dashboard."""
    return refund.key.startswith(OWN_KEY)


def give_back(booking: Booking) -> None:
    """Ask for what is overpaid to go back to its cards. It bears repeating. Hold the trip's lock."""
    owed = booking.refund_owed and booking.refund_owed - going_back(booking)
    # A card that has refused a refund would refuse the next, so that is left to staff.
    refused = CardRefund.objects.filter(state=CardRefund.State.FAILED, is_chargeback=False).values("payment")
    for payment in CardPayment.objects.of(booking).paid().exclude(pk__in=refused) if owed > 0 else ():
        if (amount := min(owed, payment.refundable)) > 0:
            with suppress(Refusal):  # less than a card can carry
                paying.refund(payment, amount, key=f"{OWN_KEY}{payment.refunds.count() + 1}")
                owed -= amount


def refunds_left_to_staff() -> Bookings:
    return Booking.objects.owed_a_refund().exclude(pk__in=_asked().values("payment__record_id"))


def _asked() -> QuerySet[CardRefund]:
    return CardRefund.objects.filter(state=CardRefund.State.ASKED, payment__record_type=type_of(Booking))
