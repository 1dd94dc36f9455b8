from calendar import day_abbr
from datetime import time
from typing import Any

from django import forms

from billboards.inventory.models import Face
from billboards.occupancy.windows import EVERY_DAY, Window
from billboards.switching.models import Network
from waypost.core.forms import DayField
from waypost.core.models import Installation

MAX_DAYS, MAX_DAYS_AHEAD = 2 * 366, 5 * 366
NOT_ON_SALE = "The first day must be between today and five years from now."
KINDS = [("", "Any"), (Face.Kind.STATIC, "Static"), (Face.Kind.DIGITAL, "Digital")]


class DatesForm(forms.Form):
    first = DayField(label="First day", error_messages=dict.fromkeys(("min_value", "max_value"), NOT_ON_SALE))
    last = DayField(label="Last day")

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if first and not 0 <= (first - Installation.current().today()).days <= MAX_DAYS_AHEAD:
            raise forms.ValidationError(NOT_ON_SALE)
        if first and last and last < first:
            raise forms.ValidationError("The last day is before the first.")
        if first and last and (last - first).days >= MAX_DAYS:
            raise forms.ValidationError("Choose at most two years at a time.")
        return self.cleaned_data


class SearchForm(forms.Form):
    """Its fields are those of `Search`."""

    text = forms.CharField(label="Street or code", required=False, max_length=100)
    area = forms.ChoiceField(required=False)
    kind = forms.ChoiceField(required=False, choices=KINDS)
    size = forms.ChoiceField(required=False)
    max_price = forms.DecimalField(label="Price up to", required=False, min_value=0, max_digits=14)
    near = forms.CharField(
        required=False, max_length=60, widget=forms.TextInput({"placeholder": "Click the map"})
    )
    within_km = forms.FloatField(label="Within (km)", required=False, min_value=0.05)
    order = forms.ChoiceField(
        label="Sort by", required=False, choices=[("", "Best match"), ("price", "Lowest price")]
    )
    include_taken = forms.BooleanField(label="Also faces that are not free", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in ("area", "size"):
            values = Face.objects.filter(is_for_sale=True).order_by(name).values_list(name, flat=True)
            choices = [("", "Any"), *((value, value) for value in values.distinct() if value)]
            self.fields[name] = forms.ChoiceField(required=False, choices=choices)

    def clean_near(self) -> tuple[float, float] | None:
        if not (text := self.cleaned_data["near"]):
            return None
        advice = forms.ValidationError("Click the map, or write latitude and longitude like 37.78, -122.41.")
        try:
            latitude, longitude = map(float, text.split(","))
        except ValueError:
            raise advice from None
        if not (abs(latitude) <= 90 and abs(longitude) <= 180):
            raise advice
        return latitude, longitude


class LineForm(DatesForm):
    """How much of one face to add to a plan. A card sends only the dates."""

    last = DayField(label="Last day", required=False)
    until_further_notice = forms.BooleanField(required=False)
    slots = forms.IntegerField(label="Slots in the loop", min_value=1, initial=1, required=False)
    dayparts = forms.TypedMultipleChoiceField(coerce=int, required=False)
    weekdays = forms.TypedMultipleChoiceField(
        label="Only on",
        coerce=int,
        required=False,
        choices=list(enumerate(day_abbr)),
        widget=forms.CheckboxSelectMultiple,
    )
    is_flexible = forms.BooleanField(
        label="Flexible hours",
        required=False,
        help_text="The same plays a day, at the hours that suit your ad.",
    )

    def __init__(self, face: Face, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.hours = dict(zip(face.daypart_starts, [*face.daypart_starts[1:], 24], strict=True))
        self.fields["dayparts"] = forms.TypedMultipleChoiceField(
            label="Only at",
            coerce=int,
            required=False,
            choices=[(start, f"{start:02}:00–{end:02}:00") for start, end in self.hours.items()],
            widget=forms.CheckboxSelectMultiple,
        )
        self.fields["slots"].widget.attrs["max"] = face.slots
        if len(self.hours) == 1 or not face.is_digital:
            del self.fields["dayparts"]
        if not face.is_digital:
            del self.fields["slots"], self.fields["weekdays"], self.fields["is_flexible"]

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data["until_further_notice"]:
            self.cleaned_data["last"] = None
        elif not (self.cleaned_data.get("last") or self.has_error("last")):
            self.add_error("last", "Give the last day, or tick “Until further notice”.")
        return super().clean()

    def terms(self) -> dict[str, Any]:
        """As `plans.add_faces` takes them."""
        data = self.cleaned_data
        weekdays = tuple(sorted(set(data.get("weekdays") or EVERY_DAY)))
        starts = sorted(set(data.get("dayparts", [])))
        windows = [Window(time(start), time(self.hours[start] % 24), weekdays) for start in starts]
        return {
            "first": data["first"],
            "last": data["last"],
            "slots": data.get("slots") or 1,
            "windows": windows or ([] if weekdays == EVERY_DAY else [Window(weekdays=weekdays)]),
            "is_flexible": data.get("is_flexible", False),
        }


class BookForm(DatesForm):
    """The dates and the price on the card whose Book was pressed."""

    price_seen = forms.DecimalField(required=False, max_digits=20)


class NetworkShareForm(DatesForm):
    network = forms.ModelChoiceField(Network.objects.all())
    slots = forms.IntegerField(min_value=1, max_value=120)


class NameForm(forms.Form):
    name = forms.CharField(max_length=200, required=False)


class SwapForm(DatesForm):
    face = forms.ModelChoiceField(Face.objects.filter(is_for_sale=True))
    last = DayField(required=False)
