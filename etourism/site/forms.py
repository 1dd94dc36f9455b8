from collections.abc import Sequence
from datetime import date
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from etourism.catalogue.models import USUAL_PARTY, Departure, Trip
from etourism.catalogue.wording import price_text
from etourism.enquiries.requesting import LARGEST_PARTY, Enquiry
from etourism.visitors.models import Visitor
from waypost.core.forms import DayField
from waypost.core.tokens import digest


class RequestForm(forms.Form):
    departure = DayField(required=False)
    other_date = DayField(
        label=_("Preferred date"), required=False, help_text=_("Leave it empty if any date suits you.")
    )
    party_size = forms.IntegerField(
        label=_("Travellers"), min_value=1, max_value=LARGEST_PARTY, initial=USUAL_PARTY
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

    def __init__(
        self,
        trip: Trip,
        departures: list[tuple[Departure, int | None]],
        *args: Any,
        months: Sequence[str] = (),
        **kwargs: Any,
    ) -> None:
        """It starts on the first date with seats: in one of `months`, such as 2027-03, if there is one."""
        super().__init__(*args, **kwargs)
        free = [departure.date.isoformat() for departure, left in departures if left != 0]
        offered = [day for day in free if day[:7] in months] + free + [""]
        self.chosen = self.data.get("departure", "") if self.is_bound else offered[0]
        self.departures = [
            {
                "date": departure.date,
                "value": departure.date.isoformat(),
                "seats_left": left,
                "price": price_text(trip.price_on(departure)),
            }
            for departure, left in departures
        ]
        dated = [(each.date, each.price) for each, _left in departures if each.price is not None]
        self.prices = digest(trip.from_price, trip.price_per, trip.group_size, dated)

    def clean_prices_seen(self) -> None:
        if self.cleaned_data["prices_seen"] not in ("", self.prices):
            raise forms.ValidationError(_("The dates or prices have changed. Check them, and send it again."))

    def enquiry(self) -> Enquiry:
        fields = self.cleaned_data
        day: date | None = fields["departure"] or fields["other_date"]
        return Enquiry(fields["name"], fields["email"], fields["party_size"], day, fields["message"])


class ProfileForm(forms.Form):
    age = forms.IntegerField(label=_("Age"), required=False, min_value=13, max_value=120)
    gender = forms.ChoiceField(
        label=_("Gender"), required=False, choices=[("", _("Not given")), *Visitor.Gender.choices]
    )
