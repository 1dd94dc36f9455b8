"""The parts of a booking's forms that travellers and staff share."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from etourism.bookings.checkout import Details
from etourism.bookings.quotes import LARGEST_PARTY, Party
from etourism.catalogue.models import USUAL_PARTY, Trip
from etourism.catalogue.wording import price_text
from etourism.glossary.lookup import translated
from etourism.glossary.models import Part


class PartyForm(forms.Form):
    """Who travels, and with which extras."""

    party_size = forms.IntegerField(
        label=_("Travellers"), min_value=1, max_value=LARGEST_PARTY, initial=USUAL_PARTY
    )

    def __init__(self, trip: Trip, *args: Any, has_children: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.trip, self.extras = trip, {f"extra_{extra.pk}": extra for extra in trip.extras.all()}
        if (has_children or trip.child_price is not None) and trip.price_per == Trip.PricePer.PERSON:
            self.fields["party_size"].label = _("Adults")
            self.fields["children"] = _quantity(_("Children (up to %d)") % trip.child_age)
        for name, extra in self.extras.items():
            self.fields[name] = _quantity(f"{translated(Part.EXTRA, extra.name)} · {price_text(extra.price)}")

    @property
    def party_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in ("party_size", "children") if name in self.fields]

    @property
    def extra_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.extras]

    def party(self) -> Party:
        """What is not valid counts as none."""
        self.is_valid()
        fields = self.cleaned_data
        extras = {extra.name: fields[name] for name, extra in self.extras.items() if fields.get(name)}
        return Party(fields.get("party_size", 0), fields.get("children") or 0, extras)


def _quantity(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, required=False, min_value=0, max_value=LARGEST_PARTY, initial=0)


class DetailsForm(forms.Form):
    name = forms.CharField(
        label=_("Your name"), max_length=200, widget=forms.TextInput({"autocomplete": "name"})
    )
    email = forms.EmailField(
        label=_("Email"), max_length=254, widget=forms.EmailInput({"autocomplete": "email"})
    )
    phone = forms.CharField(
        label=_("Phone (optional)"),
        required=False,
        max_length=40,
        widget=forms.TelInput({"autocomplete": "tel"}),
    )
    travellers = forms.CharField(
        label=_("The others in your party (optional)"),
        help_text=_("A name on each line."),
        required=False,
        max_length=4000,
        widget=forms.Textarea({"rows": 2}),
    )
    pickup = forms.CharField(
        label=_("Where shall we pick you up? (optional)"), required=False, max_length=200
    )
    message = forms.CharField(
        label=_("Diet, access or other needs (optional)"),
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 2}),
    )

    def details(self) -> Details:
        return Details(**{name: self.cleaned_data.get(name, "") for name in DetailsForm.base_fields})
