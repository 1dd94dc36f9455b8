"""A booking's private link: the ticket, and all that its traveller can do there."""

from collections.abc import Callable
from decimal import Decimal
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from etourism.bookings import cards, changes, checkout, documents
from etourism.bookings.models import Booking, Status
from etourism.bookings.quotes import total
from etourism.bookings.seats import coming_departures
from etourism.bookings.wording import price_summary
from etourism.catalogue.models import SiteSettings
from etourism.catalogue.pictures import picture_address
from etourism.catalogue.wording import price_text
from etourism.glossary.lookup import translated
from etourism.glossary.models import Part
from etourism.privacy import personal_data
from etourism.privacy.identity import Visit
from etourism.reviews.reviewing import can_review, review_of
from etourism.site.forms import DepartureChoice
from etourism.site.visits import site_view
from waypost.cards.paying import takes_cards
from waypost.core.limits import within_limit
from waypost.core.pdf import pdf_response
from waypost.core.submissions import repeatable
from waypost.errors import Refusal

RECEIPTS_A_MINUTE = 6
PAGE = require_http_methods(["GET", "HEAD", "POST"])


def booking_view(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Call `view(request, visit, booking, …)` for the booking that the address's token names."""

    @wraps(view)
    def wrapped(request: HttpRequest, visit: Visit, token: str, **named: Any) -> HttpResponse:
        booking = get_object_or_404(Booking.objects.select_related("trip", "departure"), token=token)
        return view(request, visit, booking, **named)

    return site_view(wrapped)


def booking_context(booking: Booking) -> dict[str, Any]:
    return {
        "booking": booking,
        "trip": booking.trip,
        "local": booking.trip.local,
        "picture": "" if booking.trip.is_hidden else picture_address(booking.trip, "wide"),
        "summary": price_summary(booking.lines, booking.tax_percent, booking, booking.date),
    }


@PAGE
@booking_view
def private_page(request: HttpRequest, visit: Visit, booking: Booking) -> HttpResponse:
    """Its own button cancels only what has cost nothing. A refund is shown on a page of its own first."""
    if request.method == "POST":
        try:
            changes.cancel(booking, fee_seen=Decimal(0))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect(booking)
    can_resume = checkout.can_resume(booking)
    if can_resume and not booking.method:
        return redirect("trips:checkout", booking.token)
    context = booking_context(booking) | {
        "state": booking.state,
        "can_resume": can_resume,
        "can_change_date": changes.can_change_date(booking),
        "has_receipt": booking.payments.exists(),
        "review": review_of(booking),
        "can_review": can_review(booking),
    }
    if booking.state == Status.CONFIRMED:
        context["code"] = documents.ticket_code(booking)
        context["takes_cards"] = takes_cards()
        context["transfer_details"] = translated(
            Part.TRANSFER_DETAILS, SiteSettings.current().transfer_details
        )
    return render(request, "etourism/site/booking.html", context)


@require_POST
@booking_view
@repeatable
def pay(request: HttpRequest, visit: Visit, booking: Booking) -> HttpResponse:
    amount = booking.balance if "in_full" in request.POST else booking.due_now
    if booking.state == Status.CONFIRMED and amount:
        try:
            return redirect(cards.payment_page(booking, amount))
        except Refusal as refusal:
            messages.error(request, str(refusal))
    return redirect(booking)


class MoveForm(DepartureChoice):
    price_seen = forms.DecimalField(required=False)


@PAGE
@booking_view
def change_date(request: HttpRequest, visit: Visit, booking: Booking) -> HttpResponse:
    """The date is chosen by a GET, which shows what it comes to. The POST agrees to that."""
    if not changes.can_change_date(booking):
        messages.error(request, _("The date can no longer be changed here. Please get in touch with us."))
        return redirect(booking)
    others = [(each, left) for each, left in coming_departures(booking.trip) if each != booking.departure]
    form = MoveForm(request.POST or (request.GET if "departure" in request.GET else None))
    form.offer(others, request.GET.getlist("month"), booking.party_size)
    for row in form.departures:
        row["price"] = price_text(total(changes.lines_on(booking, row["departure"])))
    chosen = next((each for each, _left in others if form.is_bound and each.key == form.chosen), None)
    if request.method == "POST" and form.is_valid():
        try:
            day, start_time = form.cleaned_data["departure"]
            changes.change_date(booking, day, start_time, form.cleaned_data["price_seen"])
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect(request.path)
        messages.success(request, _("Your date has been changed."))
        return redirect(booking)
    context = booking_context(booking) | {"form": form, "chosen": chosen}
    if chosen:
        lines = changes.lines_on(booking, chosen)
        price = total(lines) or Decimal(0)
        context |= {
            "summary": price_summary(lines, booking.tax_percent, booking, chosen.date),
            "refund": max(0, booking.paid - price),
            "balance": max(0, price - booking.paid),
        }
    return render(request, "etourism/site/change_date.html", context)


class CancelForm(forms.Form):
    fee_seen = forms.DecimalField()


@PAGE
@booking_view
def cancel(request: HttpRequest, visit: Visit, booking: Booking) -> HttpResponse:
    if not booking.can_cancel:
        return redirect(booking)
    form = CancelForm(request.POST or None)
    if form.is_valid():
        try:
            changes.cancel(booking, **form.cleaned_data)
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect(request.path)
        return redirect(booking)
    fee = changes.cancellation_fee(booking)
    context = booking_context(booking) | {"fee": fee, "refund": booking.paid - fee}
    return render(request, "etourism/site/cancel.html", context)


@require_safe
@booking_view
def calendar(request: HttpRequest, visit: Visit, booking: Booking) -> HttpResponse:
    if booking.state != Status.CONFIRMED:
        raise Http404
    headers = {"Content-Disposition": f'attachment; filename="{booking.reference}.ics"'}
    return HttpResponse(documents.calendar_entry(booking), "text/calendar; charset=utf-8", headers=headers)


@require_safe
@booking_view
def receipt(request: HttpRequest, visit: Visit, booking: Booking) -> Any:
    if not booking.payments.exists():
        raise Http404
    if not within_limit(f"receipt:{booking.pk}", RECEIPTS_A_MINUTE, 60):
        return render(request, "etourism/site/slow_down.html", status=429)
    return pdf_response(documents.receipt_pdf(booking), booking.reference)


@require_safe
@booking_view
def download(request: HttpRequest, visit: Visit, booking: Booking) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{booking.reference}.json"'}
    return JsonResponse(
        personal_data.export_booking(booking), json_dumps_params={"indent": 2}, headers=headers
    )


@require_POST
@booking_view
@repeatable
def erase(request: HttpRequest, visit: Visit, booking: Booking) -> HttpResponse:
    personal_data.erase_bookings(Booking.objects.filter(pk=booking.pk))
    return redirect(booking)
