from decimal import Decimal
from typing import Any

from django import forms

from billboards.inventory.models import Face
from ooh_market.contracts.plans import MAX_LINES
from ooh_market.portal.forms import DatesForm
from ooh_market.recommendations.planning import Goal
from waypost.core.models import Installation
from waypost.core.money import MoneyFormField

LARGEST_ID = 2**63 - 1


class FaceIdsField(forms.Field):
    """Ids between commas, since a plan may have more faces than a request may have fields."""

    widget = forms.HiddenInput

    def to_python(self, value: Any) -> list[int]:
        parts = value.split(",") if value else []
        if len(parts) > MAX_LINES:
            raise forms.ValidationError(f"Name at most {MAX_LINES:,} faces.")
        return [forms.IntegerField(min_value=1, max_value=LARGEST_ID).clean(part) for part in parts]


def budget_field() -> forms.DecimalField:
    return MoneyFormField(min_value=Decimal(1), max_value=Decimal(10**10))


class BriefForm(forms.Form):
    budget = budget_field()
    goal = forms.ChoiceField(choices=Goal.choices)
    pinned = FaceIdsField(required=False)
    dropped = FaceIdsField(required=False)
    # The button that was pressed on one face.
    pin = FaceIdsField(required=False)
    drop = FaceIdsField(required=False)
    release = FaceIdsField(required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        areas = Face.objects.filter(is_for_sale=True).area_choices()
        self.fields["area"] = forms.ChoiceField(choices=[("", "Anywhere"), *areas], required=False)
        self.fields["budget"].label = f"Budget in {Installation.current().currency}, with tax"

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        pin, drop, release = (set(data.pop(name, ())) for name in ("pin", "drop", "release"))
        data["pinned"] = (set(data.get("pinned", ())) | pin) - drop - release
        data["dropped"] = (set(data.get("dropped", ())) | drop) - data["pinned"] - release
        return data


class AdoptForm(DatesForm):
    budget = budget_field()
    faces = FaceIdsField()

    def clean_faces(self) -> list[Face]:
        ids = self.cleaned_data["faces"]
        faces = Face.objects.filter(is_for_sale=True).in_bulk(ids)
        if faces.keys() != set(ids):
            raise forms.ValidationError("One of them is no longer for sale. Make the plan again.")
        return [faces[pk] for pk in ids]
