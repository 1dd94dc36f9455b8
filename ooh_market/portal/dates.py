"""The dates that an advertiser is shopping for. They follow them from page to page."""

from datetime import date, timedelta
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpRequest

from billboards.occupancy.forms import DAY_INPUT
from waypost.core.models import Installation

MAX_DAYS, MAX_DAYS_AHEAD = 2 * 366, 5 * 366
SESSION_KEY = "portal_dates"


class Dates(NamedTuple):
    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1


class DatesForm(forms.Form):
    first = forms.DateField(label="First day", widget=DAY_INPUT)
    last = forms.DateField(label="Last day", widget=DAY_INPUT)

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if first and not 0 <= (first - Installation.current().today()).days <= MAX_DAYS_AHEAD:
            raise forms.ValidationError("The first day must be between today and five years from now.")
        if first and last and last < first:
            raise forms.ValidationError("The last day is before the first.")
        if first and last and Dates(first, last).days > MAX_DAYS:
            raise forms.ValidationError("Choose at most two years at a time.")
        return self.cleaned_data


def chosen_dates(request: HttpRequest) -> Dates:
    """Those in the address (`?first=&last=`), else the last ones chosen, else four weeks soon."""
    if "first" in request.GET:
        form = DatesForm(request.GET)
        if not form.is_valid():
            messages.error(request, f"The dates were not changed. {first_error(form)}")
        elif (text := {name: str(day) for name, day in form.cleaned_data.items()}) != _stored(request):
            request.session[SESSION_KEY] = text
    form = DatesForm(_stored(request))
    return Dates(**form.cleaned_data) if form.is_valid() else default_dates()


def default_dates() -> Dates:
    """From a Monday that leaves time to print and post."""
    today = Installation.current().today()
    monday = today + timedelta(days=14 + -today.weekday() % 7)
    return Dates(monday, monday + timedelta(days=27))


def first_error(form: forms.BaseForm) -> str:
    name, errors = next(iter(form.errors.items()))
    return f"{form[name].label}: {errors[0]}" if name in form.fields else str(errors[0])


def _stored(request: HttpRequest) -> dict[str, str]:
    return request.session.get(SESSION_KEY, {})
