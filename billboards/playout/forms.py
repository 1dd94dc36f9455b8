from datetime import UTC, datetime, timedelta
from typing import Any

from django import forms
from django.db.models import Q
from django.utils import timezone

from billboards.inventory.models import Face
from billboards.inventory.pickers import SCREENS
from billboards.occupancy.models import Flight
from billboards.playout.urgent import LONGEST, MAX_LETTERS
from billboards.rules.days import Day


class PinForm(forms.Form):
    flight = forms.TypedChoiceField(label="Ad", coerce=lambda pk: Flight.objects.get(pk=pk))
    hour = forms.TypedChoiceField(coerce=lambda start: datetime.fromtimestamp(int(start), UTC))
    plays = forms.IntegerField(
        label="At least so many plays",
        min_value=1,
        required=False,
        widget=forms.NumberInput({"placeholder": "Its even share"}),
    )

    def __init__(self, day: Day, data: Any = None) -> None:
        super().__init__(data)
        now = timezone.now().timestamp()
        hours = zip(day.grid.hour_starts, day.clock_hours, day.is_open, strict=True)
        choices = {
            "flight": [(ad.flight_id, ad.label) for ad in day.ads if ad.is_flexible],
            "hour": [(start, f"{hour:02}:00") for start, hour, is_open in hours if is_open and start > now],
        }
        self.has_choices = all(choices.values())
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]


class LinesField(forms.CharField):
    def to_python(self, value: Any) -> str:
        """A browser counts a line break as one letter, and sends two."""
        return (super().to_python(value) or "").replace("\r\n", "\n")


class UrgentMessageForm(forms.Form):
    text = LinesField(label="Message", max_length=MAX_LETTERS, widget=forms.Textarea({"rows": 3}))
    minutes = forms.IntegerField(
        label="Ends by itself after so many minutes",
        initial=60,
        min_value=1,
        max_value=LONGEST // timedelta(minutes=1),
    )
    everywhere = forms.BooleanField(label="Every screen", required=False)
    areas = forms.MultipleChoiceField(
        label="Or the screens in these areas",
        choices=lambda: Face.objects.screens().area_choices(),
        required=False,
        widget=forms.SelectMultiple({"size": 7}),
    )
    faces = forms.ModelMultipleChoiceField(
        SCREENS.records(), label="And these screens", required=False, widget=SCREENS.several()
    )

    def screens(self) -> list[Face]:
        chosen, screens = self.cleaned_data, Face.objects.screens()
        if chosen["everywhere"]:
            return list(screens)
        return list(screens.filter(Q(area__in=chosen.get("areas", [])) | Q(pk__in=chosen.get("faces", []))))
