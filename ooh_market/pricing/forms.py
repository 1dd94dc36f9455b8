import re
from decimal import Decimal
from typing import Any

from django import forms

from billboards.inventory.models import Face, RatePeriod
from billboards.inventory.venues import venue_names
from ooh_market.pricing.bulk import BulkChange, How, What
from ooh_market.pricing.cpm import venue_family
from waypost.core.forms import DayField
from waypost.files.cells import fold
from waypost.files.storing import by_code

ANY = [("", "Any")]


class FaceCodesField(forms.CharField):
    def __init__(self, **options: Any) -> None:
        options.setdefault("label", "Face codes")
        options.setdefault("help_text", "With commas between them.")
        super().__init__(**options)

    def clean(self, value: Any) -> list[Face]:
        codes = {fold(code): code.strip() for code in re.split("[,;]", super().clean(value)) if fold(code)}
        faces = by_code(Face, codes)
        if unknown := [code for key, code in codes.items() if key not in faces]:
            raise forms.ValidationError(f"No face has the code {', '.join(unknown)}.")
        return list(faces.values())


class BulkChangeForm(forms.Form):
    what = forms.ChoiceField(label="Change", choices=What.choices)
    how = forms.ChoiceField(choices=How.choices)
    value = forms.DecimalField(
        label="Percentage or amount", max_digits=12, decimal_places=3, help_text="With a minus to lower."
    )
    round_to = forms.TypedChoiceField(
        label="Round to the nearest",
        choices=[("", "Coin"), *((each, f"{each:,}") for each in (1, 5, 10, 25, 50, 100, 1000))],
        coerce=Decimal,
        empty_value=None,
        required=False,
    )
    first = DayField(label="From")
    last = DayField(label="Until", required=False, help_text="Empty: from then on.")

    selected = forms.RegexField(r"^\d{1,18}(,\d{1,18})*$", required=False, widget=forms.HiddenInput)
    area = forms.ChoiceField(required=False)
    kind = forms.ChoiceField(choices=[*ANY, *Face.Kind.choices], required=False)
    venue_type = forms.TypedChoiceField(coerce=int, empty_value=None, required=False)
    rate_period = forms.ChoiceField(choices=[*ANY, *RatePeriod.choices], required=False)
    codes = FaceCodesField(label="Only these codes", required=False)

    def __init__(self, *args: Any, may_set_floors: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        fields: Any = self.fields
        known = set(Face.objects.order_by().values_list("area", "venue_type").distinct())
        fields["area"].choices = [
            *ANY,
            *((area, area) for area in sorted({area for area, _ in known} - {""})),
        ]
        in_use = {each for _, venue in known for each in venue_family(venue)}
        fields["venue_type"].choices = [*ANY, *(each for each in venue_names().items() if each[0] in in_use)]
        if not may_set_floors:
            fields["what"].choices, fields["what"].widget = What.choices[:1], forms.HiddenInput()
            fields["how"].choices = [each for each in How.choices if each[0] != How.OF_RATE]

    @property
    def selected_ids(self) -> list[int]:
        """The faces that were ticked on the rate card."""
        return [int(each) for each in re.findall(r"\d{1,18}", self["selected"].value() or "")]

    def change(self) -> BulkChange:
        terms = {name: value for name, value in self.cleaned_data.items() if name != "selected"}
        return BulkChange(faces=[face.pk for face in terms.pop("codes")] or self.selected_ids, **terms)
