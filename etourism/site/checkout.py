"""The checkout: the total and terms, then who travels and how they pay."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from etourism.bookings import cards, checkout
from etourism.bookings.forms import DetailsForm
from etourism.bookings.models import Booking, Method
from etourism.privacy.identity import Visit
from etourism.site.booking import booking_context, booking_view
from waypost.core.limits import within_limit
from waypost.core.submissions import repeatable
from waypost.errors import Refusal

TRIES_A_DAY = 6
"""For one booking. Each renews its hold, and may send mail to another address."""


class CheckoutForm(DetailsForm):
    def __init__(self, booking: Booking, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if booking.party_size == 1:
            del self.fields["travellers"]
        if not booking.trip.has_pickup:
            del self.fields["pickup"]
        self.detail_fields = list(self)
        ways, deposit = checkout.ways_for(booking), booking.first_payment(booking.charge, booking.date)
        self.ways: list[dict[str, Any]] = [
            {"value": way.value, "method": way, "now": 0 if way == Method.ON_THE_DAY else deposit}
            for way in ways
        ]
        if Method.CARD in ways and deposit < booking.charge:
            self.ways.insert(1, {"value": "card_in_full", "method": Method.CARD, "now": booking.charge})
        for way in self.ways:
            way["later"] = booking.charge - way["now"]
        self.fields["way"] = forms.TypedChoiceField(
            choices=[(way["value"], "") for way in self.ways],
            coerce={way["value"]: way for way in self.ways}.__getitem__,
            initial=booking.method or next(iter(ways), ""),
        )


@require_http_methods(["GET", "HEAD", "POST"])
@booking_view
def checkout_page(request: HttpRequest, visit: Visit, booking: Booking) -> HttpResponse:
    if not checkout.can_resume(booking):
        return redirect(booking)
    known = {name: getattr(booking, name) for name in DetailsForm.base_fields}
    if request.user.is_authenticated:
        known["email"] = booking.email or request.user.email
    form = CheckoutForm(booking, request.POST if request.method == "POST" else None, initial=known)
    if form.is_valid():
        way = form.cleaned_data["way"]
        try:
            if not within_limit(f"checkout:{booking.pk}", TRIES_A_DAY, 86_400):
                raise Refusal(_("That is a lot of tries. Please start again from the trip’s page."))
            checkout.give_details(booking, form.details(), way["method"])
            return redirect(
                cards.payment_page(booking, way["now"]) if way["method"] == Method.CARD else booking
            )
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    context = booking_context(booking) | {"form": form}
    return render(request, "etourism/site/checkout.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@booking_view
@repeatable
def confirm_email(request: HttpRequest, visit: Visit, booking: Booking, key: str) -> HttpResponse:
    """It takes a press of a button, because mail scanners open links."""
    if request.method != "POST" and checkout.can_resume(booking):
        return render(request, "etourism/site/confirm_email.html", booking_context(booking))
    if request.method == "POST":
        try:
            checkout.confirm_email(booking, key)
        except Refusal as refusal:
            messages.error(request, str(refusal))
    return redirect(booking)
