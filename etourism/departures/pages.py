"""The calendar, the weekly pattern, and a departure's own page."""

import re
from calendar import day_abbr
from datetime import time, timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from etourism.bookings.admin import TRIPS
from etourism.bookings.seats import seats_taken
from etourism.catalogue.models import Departure, Trip
from etourism.departures import manifests
from etourism.departures.calendar import month_of
from etourism.departures.cancelling import cancel_departure
from etourism.departures.patterns import add_weekly
from etourism.departures.times import read_time
from waypost.accounts.models import User
from waypost.core.console import Entry, Menu, page, render_page
from waypost.core.forms import DayField
from waypost.core.mail import absolute_url
from waypost.core.models import Installation
from waypost.core.money import MoneyFormField
from waypost.core.steps import Step, Steps
from waypost.errors import Refusal

VIEW = "etourism.view_departure"
STEPS = Steps("admin:departure_page")


class CalendarForm(forms.Form):
    month = DayField(required=False, widget=forms.HiddenInput)
    trip = forms.ModelChoiceField(Trip.objects.all(), required=False, widget=TRIPS.one())


@page("trips/calendar/", permission=VIEW, menu=Menu(Entry.DEPARTURES, 10, "Calendar"))
def departure_calendar(request: HttpRequest) -> HttpResponse:
    form, today = CalendarForm(request.GET), Installation.current().today()
    form.is_valid()
    month = (form.cleaned_data.get("month") or today).replace(day=1)
    weeks = month_of(month, form.cleaned_data.get("trip"))
    return render_page(
        request,
        "etourism/console/calendar.html",
        "Departures",
        form=form,
        today=today,
        month=month,
        weeks=weeks,
        is_empty=not any(day.count or day.travellers for week in weeks for day in week),
        before=str((month - timedelta(days=1)).replace(day=1)),
        after=str((month + timedelta(days=31)).replace(day=1)),
    )


class PatternForm(forms.Form):
    trip = forms.ModelChoiceField(Trip.objects.all(), widget=TRIPS.one())
    weekdays = forms.TypedMultipleChoiceField(
        label="Leaves on", choices=list(enumerate(day_abbr)), coerce=int, widget=forms.CheckboxSelectMultiple
    )
    start_times = forms.CharField(
        required=False, max_length=500, help_text="Like “9:00, 14:30”. Empty makes one a day, with no time."
    )
    first = DayField(label="From", initial=lambda: Installation.current().today())
    last = DayField(label="Until")
    seats = forms.IntegerField(
        required=False, min_value=1, max_value=100_000, help_text="Empty means no limit."
    )
    price = MoneyFormField(required=False, min_value=0, help_text="Empty takes the trip's.")
    child_price = MoneyFormField(required=False, min_value=0)

    def clean_start_times(self) -> list[time]:
        try:
            return [
                read_time(each) for each in re.split("[,;]", self.cleaned_data["start_times"]) if each.strip()
            ]
        except ValueError:
            raise forms.ValidationError("Write times like 9:00 or 2:30 pm, with commas between.") from None


@page(
    "trips/pattern/", permission="etourism.add_departure", menu=Menu(Entry.DEPARTURES, 30, "Weekly pattern")
)
def weekly_pattern(request: HttpRequest) -> HttpResponse:
    form = PatternForm(
        request.POST if request.method == "POST" else None, initial={"trip": request.GET.get("trip")}
    )
    if form.is_valid():
        try:
            added = add_weekly(**form.cleaned_data)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, f"Departures added: {added:,}. Those that existed are as they were.")
            query = {"trip": form.cleaned_data["trip"].pk, "month": str(form.cleaned_data["first"])}
            return redirect(reverse("admin:departure_calendar", query=query))
    return render_page(
        request, "etourism/console/pattern.html", "Departures from a weekly pattern", form=form
    )


@STEPS.add(
    "Make the guide's link",
    text="It shows this manifest on a phone, with no sign-in. Any earlier link stops working.",
)
class GuideLink(Step[Departure]):
    @classmethod
    def suits(cls, record: Departure) -> bool:
        return not record.cancelled_at and record.trip.today() <= manifests.link_ends_on(record)

    def take(self, by: User) -> None:
        manifests.renew_guide_link(self.record)


@STEPS.add(
    "Cancel the departure", warning="Every traveller is told by mail, and all that they paid goes back."
)
class CancelDeparture(Step[Departure]):
    text = "Move anyone who would rather take another date first."
    done = "It is off sale. Its travellers are being refunded and told."
    note = forms.CharField(
        label="A note for the travellers", required=False, max_length=2000, widget=forms.Textarea({"rows": 3})
    )

    @classmethod
    def suits(cls, record: Departure) -> bool:
        return not record.cancelled_at and record.date >= record.trip.today()

    def take(self, by: User) -> None:
        cancel_departure(self.record, **self.cleaned_data)


@page("trips/departures/<int:departure_id>/", permission=VIEW)
def departure_page(request: HttpRequest, departure_id: int) -> HttpResponse:
    departure = get_object_or_404(Departure.objects.select_related("trip"), pk=departure_id)

    def render(**steps: Any) -> HttpResponse:
        # The link can check travellers in and record money, so it is for those who may do that here.
        token = request.user.has_perm("etourism.change_departure") and departure.guide_token
        return render_page(
            request,
            "etourism/console/departure.html",
            str(departure),
            departure=departure,
            manifest=manifests.manifest_of(departure),
            taken=seats_taken(departure),
            others=departure.bookings.placed().exclude(status="confirmed")[:100],
            guide_link=token and absolute_url(reverse("trips:manifest", args=[token])),
            link_ends_on=manifests.link_ends_on(departure),
            **steps,
        )

    return STEPS.respond(request, departure, render)
