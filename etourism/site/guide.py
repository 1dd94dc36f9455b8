"""The guide's link: a departure's manifest on a phone, with check-in."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from etourism.bookings import changes, payments
from etourism.bookings.models import Method
from etourism.departures.manifests import departure_of_guide, manifest_of
from waypost.core.submissions import repeatable
from waypost.errors import Refusal

COOKIE = "guide"
"""The manifest that this phone last opened, so that a scanned ticket finds its party there."""


class GuideForm(forms.Form):
    party = forms.CharField()
    is_here = forms.BooleanField(required=False)
    taken = forms.DecimalField(required=False, max_digits=15)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
@repeatable
def manifest(request: HttpRequest, token: str) -> HttpResponse:
    if not (departure := departure_of_guide(token)):
        return render(request, "etourism/site/scanned.html", {"is_link_over": True}, status=404)
    form = GuideForm(request.POST or None)
    if form.is_valid():
        booking = get_object_or_404(departure.bookings, reference=form.cleaned_data["party"])
        try:
            if taken := form.cleaned_data["taken"]:
                payments.record_payment(booking, taken, Method.ON_THE_DAY)
            else:
                changes.check_in(booking, is_here=form.cleaned_data["is_here"])
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect(request.path)
        return redirect(f"{request.path}#{booking.reference}")
    response = render(request, "etourism/site/manifest.html", {"manifest": manifest_of(departure)})
    response.set_cookie(
        COOKIE,
        token,
        path="/tickets/",
        secure=request.is_secure(),
        httponly=True,
        samesite="Lax",
        max_age=86_400,
    )
    return response


@require_safe
@never_cache
def scan_ticket(request: HttpRequest, reference: str) -> HttpResponse:
    """To anyone but the departure's guide it says nothing, not even that the ticket exists."""
    if not (departure := departure_of_guide(request.COOKIES.get(COOKIE, ""))):
        return render(request, "etourism/site/scanned.html")
    address = reverse("trips:manifest", args=[departure.guide_token])
    if departure.bookings.confirmed().filter(reference=reference).exists():
        return redirect(f"{address}#{reference}")
    messages.error(request, _("Ticket %s is not valid for this departure.") % reference[:12])
    return redirect(address)
