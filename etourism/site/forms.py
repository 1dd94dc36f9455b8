from collections.abc import Sequence
from datetime import date, time
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from etourism.bookings.forms import PartyForm
from etourism.catalogue.models import Departure, Trip
from etourism.catalogue.wording import price_text
from etourism.enquiries.requesting import Enquiry
from etourism.visitors.models import Visitor
from waypost.core.forms import DayField
from waypost.core.tokens import digest

LONGEST_LIST = 30
"""More departures than this are offered a month at a time."""


class DepartureField(forms.Field):
    """Takes a `Departure.key`, and gives its day and start time."""

    def to_python(self, value: str | None) -> tuple[date, time | None] | None:
        if not value:
            return None
        day, _t, clock = str(value).partition("T")
        return DayField().clean(day), forms.TimeField(required=False).clean(clock)


class DepartureChoice(forms.Form):
    departure = DepartureField(error_messages={"required": _("Choose a departure.")})

    def offer(
        self, departures: list[tuple[Departure, int | None]], months: Sequence[str], size: int = 1
    ) -> None:
        """It starts on the first with seats: in one of `months`, such as 2027-03, if there is one."""
        free = [departure.key for departure, left in departures if left is None or left >= size]
        offered = [key for key in free if key[:7] in months] + free + [""]
        self.chosen = self.data.get("departure", "") if self.is_bound else offered[0]
        self.months: list[date] = []
        if len(departures) > LONGEST_LIST:
            self.months = sorted({each.date.replace(day=1) for each, _left in departures})
            running = [each.key[:7] for each, _left in departures]
            self.month = next(each for each in (*months, self.chosen[:7], running[0]) if each in running)
            departures = [pair for pair in departures if pair[0].key[:7] == self.month]
        self.departures: list[dict[str, Any]] = [
            {"departure": departure, "seats_left": left, "is_full": left is not None and left < size}
            for departure, left in departures
        ]


class TripForm(DepartureChoice, PartyForm):
    """A date and a party: all that booking at once asks before it shows the total."""

    def __init__(
        self,
        trip: Trip,
        departures: list[tuple[Departure, int | None]],
        *args: Any,
        months: Sequence[str] = (),
        **kwargs: Any,
    ) -> None:
        has_children = any(each.child_price is not None for each, _left in departures)
        super().__init__(trip, *args, has_children=has_children, **kwargs)
        self.offer(departures, months)
        for row in self.departures:
            row["price"] = price_text(trip.price_on(row["departure"]))
        dated = [(each.key, each.price, each.child_price) for each, _left in departures]
        self.prices = digest(
            (trip.from_price, trip.child_price, trip.price_per, trip.group_size),
            [each for each in dated if each[1:] != (None, None)],
            [(extra.name, extra.price) for extra in self.extras.values()],
            [getattr(trip, name) for name in trip.FIELDS],
        )


class RequestForm(TripForm):
    departure = DepartureField(required=False)
    other_date = DayField(
        label=_("Preferred date"), required=False, help_text=_("Leave it empty if any date suits you.")
    )
    name = forms.CharField(
        label=_("Your name"), max_length=200, widget=forms.TextInput({"autocomplete": "name"})
    )
    email = forms.EmailField(
        label=_("Email"), max_length=254, widget=forms.EmailInput({"autocomplete": "email"})
    )
    message = forms.CharField(
        label=_("Anything we should know? (optional)"),
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 2}),
    )
    prices_seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def clean_prices_seen(self) -> None:
        if self.cleaned_data["prices_seen"] not in ("", self.prices):
            raise forms.ValidationError(_("The dates or prices have changed. Check them, and send it again."))

    def enquiry(self) -> Enquiry:
        fields, party = self.cleaned_data, self.party()
        day, start_time = fields["departure"] or (fields["other_date"], None)
        asked = party.size, day, fields["message"], start_time, party.children, party.extras
        return Enquiry(fields["name"], fields["email"], *asked)


class ProfileForm(forms.Form):
    age = forms.IntegerField(label=_("Age"), required=False, min_value=13, max_value=120)
    gender = forms.ChoiceField(
        label=_("Gender"), required=False, choices=[("", _("Not given")), *Visitor.Gender.choices]
    )
