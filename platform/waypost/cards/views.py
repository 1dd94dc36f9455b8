import json
from contextlib import suppress

import stripe
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from waypost.cards.models import CardPayment, CardSettings
from waypost.cards.syncing import sync
from waypost.core.limits import within_limit
from waypost.errors import Refusal

EVENTS = (
    "checkout.session.completed",
    "checkout.session.expired",
    "charge.updated",
    "refund.created",
    "refund.updated",
    "refund.failed",
    "charge.dispute.funds_withdrawn",
    "charge.dispute.closed",
)


@csrf_exempt
@require_POST
def webhook(request: HttpRequest) -> HttpResponse:
    if not (secret := CardSettings.current().webhook_secret):
        return HttpResponseBadRequest("Card payments are not set up.")
    try:
        stripe.Webhook.construct_event(request.body, request.headers.get("Stripe-Signature"), secret)
    except (stripe.SignatureVerificationError, ValueError):
        return HttpResponseBadRequest("The signature is wrong, or too old.")
    subject = json.loads(request.body)["data"]["object"]
    ours = Q(session_id=subject.get("id")) | Q(intent_id=subject.get("payment_intent") or None)
    try:
        for payment in CardPayment.objects.filter(ours):
            sync(payment)
    except Refusal as refusal:
        return HttpResponse(str(refusal), "text/plain", status=503)  # so that Stripe sends it again
    return HttpResponse()


@require_safe
def card_return(request: HttpRequest, token: str) -> HttpResponse:
    """Anyone can open this address, so it proves nothing."""
    payment = get_object_or_404(CardPayment, token=token)
    if payment.state == CardPayment.State.OPEN and within_limit(f"card:{token}", 10, 60):
        with suppress(Refusal):
            payment = sync(payment)
    if payment.state == CardPayment.State.PAID:
        messages.success(request, _("Thank you. Your payment has arrived."))
    else:
        messages.info(
            request, _("No payment has reached us yet. If you have paid, it will show here shortly.")
        )
    return redirect(payment.return_to)
