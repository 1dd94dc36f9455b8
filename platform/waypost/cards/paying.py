"""What the apps ask for: a payment, its withdrawal, or a refund."""

from datetime import timedelta
from decimal import Decimal

from django.conf import settings
from django.db import transaction
from django.db.models import Model
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from waypost.cards.gateway import calling, checkout_locale, to_stripe
from waypost.cards.models import CardPayment, CardRefund, CardSettings
from waypost.cards.syncing import locked, sync
from waypost.core.mail import absolute_url
from waypost.core.models import Installation
from waypost.core.money import format_money, round_money
from waypost.errors import Conflict, Refusal
from waypost.jobs.queue import enqueue
from waypost.ledger.models import type_of

# Stripe keeps a page open for 30 minutes to 24 hours. A minute allows for clocks that differ.
SHORTEST, LONGEST = timedelta(minutes=31), timedelta(hours=23, minutes=59)


def takes_cards() -> bool:
    return CardSettings.current().is_usable


def start_payment(
    record: Model,
    amount: Decimal,
    label: str,
    *,
    return_to: str,
    email: str = "",
    good_for: timedelta = timedelta(hours=1),
    title: str = "",
    language: str = "",
) -> CardPayment:
    """Send the buyer to its `url`. They come back to the path `return_to`, whether they paid or not.

    Call it outside a transaction. The record's earlier page is used again or closed, so that it is not paid
    twice. The label goes into the ledger for good, so it may not name a private person.
    The page shows `title`, or else the label, and speaks `language`, or else the browser's.
    """
    currency = Installation.current().currency
    if to_stripe(amount, currency) <= 0:
        raise Refusal(_("There is nothing to pay."))
    for earlier in CardPayment.objects.of(record).filter(state=CardPayment.State.OPEN):
        is_same = (earlier.amount, earlier.return_to) == (amount, return_to)
        earlier = sync(earlier, close=not is_same)
        if earlier.state == CardPayment.State.PAID:
            raise Conflict(_("%s has just been paid by card.") % format_money(earlier.amount))
        if earlier.state == CardPayment.State.OPEN:
            return earlier
    payment = CardPayment(
        record_type=type_of(record),
        record_id=record.pk,
        label=label[:200],
        amount=amount,
        currency=currency,
        return_to=return_to,
        expires_at=timezone.now() + good_for,
    )
    _open_page(payment, email, min(max(good_for, SHORTEST), LONGEST), title, language)
    payment.save()
    return payment


def _open_page(payment: CardPayment, email: str, good_for: timedelta, title: str, language: str) -> None:
    price = {
        "currency": payment.currency.lower(),
        "unit_amount": to_stripe(payment.amount, payment.currency),
        "product_data": {"name": title or payment.label},
    }
    wanted: dict = {
        "mode": "payment",
        "locale": checkout_locale(language),
        "line_items": [{"quantity": 1, "price_data": price}],
        "allowed_payment_method_types": ["card"],  # the others may take days to succeed
        "adaptive_pricing": {"enabled": False},
        "payment_intent_data": {"description": payment.label},
        "success_url": absolute_url(reverse("card_return", args=[payment.token])),
        "cancel_url": absolute_url(payment.return_to),
        "expires_at": int((timezone.now() + good_for).timestamp()),
    } | ({"customer_email": email} if email else {})
    with calling() as stripe:
        session = stripe.v1.checkout.sessions.create(wanted, {"idempotency_key": f"pay-{payment.token}"})  # type: ignore[arg-type]
    payment.session_id, payment.url, payment.is_test = session.id, session.url or "", not session.livemode
    if not payment.url.startswith(f"{settings.STRIPE_CHECKOUT}/"):  # a browser would not follow it
        raise Refusal("Stripe's page is on a domain of its own, which WAYPOST_STRIPE_CHECKOUT must name.")


def withdraw(record: Model) -> None:
    """Have its open pages closed, since it was settled some other way. One may yet be paid first."""
    if CardPayment.objects.of(record).filter(state=CardPayment.State.OPEN).update(expires_at=timezone.now()):
        enqueue("sync_cards")


@transaction.atomic
def refund(payment: CardPayment, amount: Decimal, key: str) -> CardRefund:
    """Ask for it in the caller's transaction; a job sends it. The same `key` again asks for nothing more."""
    payment = locked(payment)
    if earlier := payment.refunds.filter(key=key).first():
        if earlier.amount != amount:
            raise Conflict(f"That refund was asked for already, as {format_money(earlier.amount)}.")
        return earlier
    if (
        to_stripe(amount, payment.currency) <= 0
        or amount > payment.refundable
        or amount != round_money(amount)
    ):
        raise Refusal(
            f"Refund more than zero, in whole coins, and at most {format_money(payment.refundable)}."
        )
    enqueue("sync_cards")
    return payment.refunds.create(key=key, amount=amount)
