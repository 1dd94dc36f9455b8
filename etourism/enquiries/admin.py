from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from etourism.bookings.admin import BookingAdmin
from etourism.bookings.cards import going_back
from etourism.bookings.models import Booking
from etourism.bookings.seats import coming_departures
from etourism.bookings.steps import STEPS, start_time_field
from etourism.bookings.wording import cancellation_terms
from etourism.enquiries import requesting
from etourism.enquiries.models import TripRequest
from waypost.core.console import Entry, Menu, attempt, page, render_page
from waypost.core.forms import DayField
from waypost.core.money import MoneyFormField

DEPARTURES_SHOWN = 20


class AnswerForm(forms.Form):
    day = DayField(label="Date", required=False)
    start_time = start_time_field()
    price = MoneyFormField(
        label="Price for the party",
        required=False,
        min_value=0,
        help_text="Leave it empty to keep the price that they were shown.",
    )
    reply = forms.CharField(
        label="A note for the traveller",
        required=False,
        max_length=2000,
        help_text="It goes into their mail: anything that they should know, or why not.",
        widget=forms.Textarea({"rows": 3}),
    )


@admin.register(TripRequest)
class TripRequestAdmin(BookingAdmin):
    menu = Menu(Entry.BOOKINGS, 20, "Requests")
    introduction = "When a traveller asks for a trip, the request waits here for your answer."
    list_display = ["trip", "standing", "date", "party_size", "name", "email", "created_at"]
    list_display_links = ["trip"]
    list_filter = ["status"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Booking]:
        return super().get_queryset(request).filter(is_request=True)


@page("trips/requests/<int:request_id>/", permission="etourism.view_booking")
def trip_request(request: HttpRequest, request_id: int) -> HttpResponse:
    """Any booking's page. It lies here, above the bookings, because a request is answered on it."""
    booking = get_object_or_404(Booking.objects.select_related("trip", "departure"), pk=request_id)
    form = AnswerForm(request.POST if "answer" in request.POST else None, initial={"day": booking.date})
    if form.is_valid():
        reply = form.cleaned_data.pop("reply")
        answers: dict[str, Callable[[Booking, str], None]] = {
            "confirm": partial(requesting.confirm, **form.cleaned_data),
            "decline": requesting.decline,
        }
        if answer := answers.get(request.POST["answer"]):
            if attempt(
                request, partial(answer, booking, reply), "Done. The traveller has been told by mail."
            ):
                return redirect(booking.admin_address)
            booking.refresh_from_db()

    def render(**steps: Any) -> HttpResponse:
        return render_page(
            request,
            "etourism/console/booking.html",
            str(booking),
            booking=booking,
            form=form,
            departures=coming_departures(booking.trip)[:DEPARTURES_SHOWN],
            terms=cancellation_terms(booking, booking.date),
            going_back=going_back(booking),
            asks_to_pay=bool(requesting.ways_to_pay_for(booking)),
            may_answer=request.user.has_perm("etourism.change_booking"),
            **steps,
        )

    return STEPS.respond(request, booking, render)
