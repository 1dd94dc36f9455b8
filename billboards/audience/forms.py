from typing import Any

from django import forms

from billboards.inventory.models import Face
from waypost.core.forms import DayField
from waypost.learning.audience.weather import WEATHER_WORDS


def _moment(label: str) -> forms.DateTimeField:
    return forms.DateTimeField(
        label=label, widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    )


class ConditionsForm(forms.Form):
    start = _moment("From")
    end = _moment("Until")
    area = forms.ChoiceField(required=False)
    weather = forms.ChoiceField(
        choices=[("", "No change"), *((kind, kind.capitalize()) for kind in sorted(WEATHER_WORDS))],
        required=False,
    )
    temperature = forms.FloatField(
        required=False, min_value=-100, max_value=150, help_text="In degrees Celsius."
    )
    event = forms.CharField(
        required=False,
        max_length=100,
        help_text="Use the same name each time, so that its effect is learned.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        areas = Face.objects.area_choices()
        self.fields["area"] = forms.ChoiceField(choices=[("", "Everywhere"), *areas], required=False)


class WeekForm(forms.Form):
    day = DayField(label="Week from")


class SearchForm(forms.Form):
    q = forms.CharField(label="Code, name or area", required=False, max_length=200)
