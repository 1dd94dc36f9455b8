from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.html import format_html

from etourism.bookings.models import Booking
from etourism.bookings.seats import coming_departures
from etourism.enquiries import requesting
from etourism.enquiries.models import TripRequest
from waypost.core.console import Entry, Menu, ReadOnlyAdmin, attempt, page, render_page
from waypost.core.forms import DayField
from waypost.core.money import MoneyFormField

TONES = {Booking.Status.WAITING: "warning", Booking.Status.CONFIRMED: "success"}


class AnswerForm(forms.Form):
    day = DayField(label="Date", required=False)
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
        help_text="It goes into their mail: where to meet and how to pay, or why not.",
        widget=forms.Textarea({"rows": 3}),
    )


@admin.register(TripRequest)
class TripRequestAdmin(ReadOnlyAdmin):
    menu = Menu(Entry.REQUESTS, 10, "Requests")
    introduction = "When a traveller asks for a trip, the request waits here for your answer."
    list_display = ["trip", "standing", "date", "party_size", "name", "email", "created_at"]
    list_select_related = ["trip", "departure__trip"]  # an export names the departure too
    list_filter = ["status"]
    search_fields = ["name", "email", "trip__name", "trip__code"]

    @admin.display(description="Status", ordering="status")
    def standing(self, trip_request: Booking) -> str:
        badge = (
            '<span class="console" style="padding: 0"><span><span class="badge {}">{}</span></span></span>'
        )
        return format_html(badge, TONES.get(trip_request.state, "plain"), trip_request.state.label)

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:trip_request", int(object_id) if object_id.isdecimal() else 0)


@page("trips/requests/<int:request_id>/", permission="etourism.view_triprequest")
def trip_request(request: HttpRequest, request_id: int) -> HttpResponse:
    asked = get_object_or_404(Booking.objects.select_related("trip", "departure"), pk=request_id)
    form = AnswerForm(request.POST if request.method == "POST" else None, initial={"day": asked.date})
    if form.is_valid():
        answers: dict[str, Callable[[Booking, str], None]] = {
            "confirm": partial(
                requesting.confirm, day=form.cleaned_data["day"], price=form.cleaned_data["price"]
            ),
            "decline": requesting.decline,
            "cancel": requesting.cancel,
        }
        if answer := answers.get(request.POST.get("answer", "")):
            action = partial(answer, asked, form.cleaned_data["reply"])
            if attempt(request, action, "Done. The traveller has been told by mail."):
                return redirect("admin:trip_request", asked.pk)
            asked.refresh_from_db()
    return render_page(
        request,
        "etourism/console/request.html",
        f"{asked}: {asked.trip}",
        asked=asked,
        form=form,
        departures=coming_departures(asked.trip),
        may_answer=request.user.has_perm("etourism.change_triprequest"),
    )
