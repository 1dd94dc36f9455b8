"""Recording what Stripe says of a payment. A webhook, the buyer's return and a job all only prompt us to ask.

So it does not matter how often they come, or in what order.
"""

from datetime import date, datetime
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.utils import timezone

from waypost.cards.gateway import Unreachable, calling, from_stripe, to_stripe
from waypost.cards.models import CardPayment, CardRefund
from waypost.cards.tills import till_of
from waypost.core.models import Installation
from waypost.core.money import round_money
from waypost.errors import Refusal
from waypost.ledger.models import Account
from waypost.ledger.posting import Transfer, post

State = CardRefund.State
REFUNDS = {"succeeded": State.DONE, "failed": State.FAILED, "canceled": State.FAILED}
# An inquiry, whose states begin with "warning", takes no money.
CHARGEBACKS = {
    "needs_response": State.PENDING,
    "under_review": State.PENDING,
    "lost": State.DONE,
    "won": State.FAILED,
}


def locked(payment: CardPayment) -> CardPayment:
    till_of(payment).lock(payment.record)
    return CardPayment.objects.select_for_update(no_key=True).get(pk=payment.pk)


def sync(payment: CardPayment, *, close: bool = False) -> CardPayment:
    """Ask Stripe, record its answer, and send the refunds that wait. Call it outside a transaction."""
    if (session := _session(payment, close or payment.expires_at <= timezone.now())) is None:
        return _lapse(payment)
    if session.payment_status != "paid":
        return _lapse(payment) if session.status == "expired" else payment
    payment = _record_paid(payment, session.payment_intent)
    _sync_refunds(payment)
    if session.payment_intent.latest_charge.disputed:
        _sync_chargebacks(payment)
    return payment


def _session(payment: CardPayment, close: bool) -> Any:
    try:
        with calling() as stripe:
            sessions = stripe.v1.checkout.sessions
            session = sessions.retrieve(
                payment.session_id, {"expand": ["payment_intent.latest_charge.balance_transaction"]}
            )
            return sessions.expire(session.id) if close and session.status == "open" else session
    except Refusal as refusal:
        # Live keys know nothing of what was begun with test keys.
        is_unknown = getattr(refusal.__cause__, "code", "") == "resource_missing"
        if is_unknown and payment.is_test:
            return None
        raise


@transaction.atomic
def _lapse(payment: CardPayment) -> CardPayment:
    payment = locked(payment)
    if payment.state == CardPayment.State.OPEN:
        payment.state, payment.url = CardPayment.State.LAPSED, ""
        payment.save()
        till_of(payment).lapsed(payment.record, payment)
    return payment


@transaction.atomic
def _record_paid(payment: CardPayment, intent: Any) -> CardPayment:
    payment, charge = locked(payment), intent.latest_charge
    if payment.state != CardPayment.State.PAID:
        payment.state, payment.url, payment.intent_id = CardPayment.State.PAID, "", intent.id
        payment.paid_on = _day(charge.created)
        payment.save()
        till_of(payment).paid(payment.record, payment)
        _post_fee(payment, "rounding", payment.paid_on, _uncharged(payment.amount, payment))
    if charge.balance_transaction and payment.fee is None:  # it may come some time after the charge
        payment.fee = _post_stripes_fee(payment, charge.balance_transaction)
        payment.save()
    return payment


def _sync_refunds(payment: CardPayment) -> None:
    # Stripe forgets an idempotency key after a day, so first look for a refund whose answer was lost.
    with calling() as stripe:
        found = list(stripe.v1.refunds.list({"payment_intent": payment.intent_id}).auto_paging_iter())
    for theirs in found:
        _record_refund(payment, theirs)
    for asked in payment.refunds.filter(state=State.ASKED):
        try:
            with calling() as stripe:
                theirs = stripe.v1.refunds.create(
                    {
                        "payment_intent": payment.intent_id,
                        "amount": to_stripe(asked.amount, payment.currency),
                        "metadata": {"waypost": asked.token},
                    },
                    {"idempotency_key": f"refund-{asked.token}"},
                )
        except Unreachable:
            raise
        except Refusal as refusal:
            _move(payment, asked, State.FAILED, str(refusal))
        else:
            _record_refund(payment, theirs)


def _record_refund(payment: CardPayment, theirs: Any) -> None:
    fields = theirs.to_dict()
    ours = payment.refunds.filter(token=(fields.get("metadata") or {}).get("waypost", "")).first()
    state, reason = REFUNDS.get(theirs.status, State.PENDING), fields.get("failure_reason") or ""
    _move(payment, ours or _made_elsewhere(payment, theirs), state, reason.replace("_", " ").capitalize())


def _sync_chargebacks(payment: CardPayment) -> None:
    with calling() as stripe:
        disputes = list(stripe.v1.disputes.list({"payment_intent": payment.intent_id}).auto_paging_iter())
    for dispute in disputes:
        if state := CHARGEBACKS.get(dispute.status):
            _move(payment, _made_elsewhere(payment, dispute), state)
        for movement in dispute.balance_transactions:
            _post_stripes_fee(payment, movement)


def _made_elsewhere(payment: CardPayment, theirs: Any) -> CardRefund:
    """Unsaved if it is new: once stored as asked for, it could be sent."""
    return payment.refunds.filter(key=theirs.id).first() or CardRefund(
        payment=payment,
        key=theirs.id,
        amount=from_stripe(theirs.amount, payment.currency),
        is_chargeback=theirs.object == "dispute",
    )


@transaction.atomic
def _move(payment: CardPayment, refund: CardRefund, state: str, error: str = "") -> None:
    payment = locked(payment)
    refund = payment.refunds.filter(key=refund.key).first() or refund
    before, order = refund.state, list(State)
    if order.index(State(state)) <= order.index(State(before)):  # an older answer, overtaken by a newer
        return
    refund.state, refund.error = state, error
    refund.needs_attention = (state == State.FAILED) != refund.is_chargeback
    refund.save()
    today, till = Installation.current().today(), till_of(payment)
    uncharged = _uncharged(refund.amount, payment)
    if before == State.ASKED and state in CardRefund.LEFT_THE_ACCOUNT:
        till.refunded(payment.record, refund, today)
        _post_fee(payment, f"rounding of refund {refund.pk}", today, -uncharged)
    elif before in CardRefund.LEFT_THE_ACCOUNT and state == State.FAILED:
        till.refund_undone(payment.record, refund, today)
        _post_fee(payment, f"rounding of refund {refund.pk} undone", today, uncharged)


def _uncharged(amount: Decimal, payment: CardPayment) -> Decimal:
    """The few fils that a card cannot carry. The operator bears them, as a fee."""
    return amount - from_stripe(to_stripe(amount, payment.currency), payment.currency)


def _post_stripes_fee(payment: CardPayment, movement: Any) -> Decimal:
    # A fee is in the currency that Stripe pays out. Its rate is between the two smallest units.
    fee = round_money(from_stripe(movement.fee / Decimal(str(movement.exchange_rate or 1)), payment.currency))
    _post_fee(payment, movement.id, _day(movement.created), fee)
    return fee


def _post_fee(payment: CardPayment, step: str, day: date, fee: Decimal) -> None:
    if fee:
        post(
            payment,
            f"Card fee for {payment.label}",
            day,
            [Transfer(Account.FEES, Account.CASH, fee)],
            step=step,
        )


def _day(timestamp: int) -> date:
    installation = Installation.current()
    return min(datetime.fromtimestamp(timestamp, installation.zone).date(), installation.today())
