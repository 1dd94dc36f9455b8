"""The dates that an advertiser is shopping for. They follow them from page to page."""

from datetime import date, timedelta
from typing import NamedTuple

from django.contrib import messages
from django.http import HttpRequest

from ooh_market.advertisers.actions import first_error
from ooh_market.portal.forms import DatesForm
from waypost.core.models import Installation

SESSION_KEY = "portal_dates"


class Dates(NamedTuple):
    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1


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


def _stored(request: HttpRequest) -> dict[str, str]:
    return request.session.get(SESSION_KEY, {})
