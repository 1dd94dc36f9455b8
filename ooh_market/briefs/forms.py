from typing import Any

from django import forms
from unfold import widgets

from billboards.inventory.models import Face, FaceQuerySet
from ooh_market.briefs.columns import COLUMNS, read_layout
from ooh_market.briefs.models import AvailsLayout
from ooh_market.briefs.places import lines_from_file
from waypost.errors import Refusal

MOST_PICKED = 20_000


class BriefForm(forms.ModelForm):
    area = forms.ChoiceField(
        required=False,
        choices=lambda: [("", "Anywhere"), *Face.objects.area_choices()],
        widget=widgets.UnfoldAdminSelectWidget,
    )
    places_file = forms.FileField(
        label="Or their file of places",
        required=False,
        widget=widgets.UnfoldAdminFileFieldWidget,
        help_text="A spreadsheet or KML file with coordinates. It replaces the list.",
    )
    buyer_email = forms.EmailField(
        label="Buyer's email address",
        required=False,
        max_length=254,
        widget=widgets.UnfoldAdminEmailInputWidget,
        help_text="If they are not a contact yet. They become one, at the agency if there is one.",
    )

    class Meta:
        widgets = {"places": widgets.UnfoldAdminTextareaWidget({"rows": 4})}

    def clean(self) -> dict[str, Any]:
        if file := self.cleaned_data.get("places_file"):
            try:
                self.cleaned_data["places"] = lines_from_file(file.name, file)
            except Refusal as refusal:
                self.add_error("places_file", str(refusal))
        return self.cleaned_data


class LayoutForm(forms.ModelForm):
    class Meta:
        help_texts = {
            "columns": "Paste the agency's header row, or write one heading to a line. Saving shows "
            "what goes under each, as “Heading = source”. A source is the name of a face's note, "
            "or one of: " + ", ".join(COLUMNS)
        }

    def clean_columns(self) -> str:
        columns = read_layout(self.cleaned_data["columns"])
        return "\n".join(f"{column.heading} = {column.source}" for column in columns)


class FilterForm(forms.Form):
    text = forms.CharField(label="Street or code", required=False, max_length=100)
    kind = forms.ChoiceField(required=False, choices=[("", "Any"), *Face.Kind.choices])
    size = forms.ChoiceField(
        required=False,
        choices=lambda: [
            ("", "Any"),
            *Face.objects.exclude(size="").order_by("size").values_list("size", "size").distinct(),
        ],
    )
    least_impressions = forms.IntegerField(
        label="Weekly impressions from", required=False, min_value=0, max_value=10**12
    )
    include_taken = forms.BooleanField(label="Also faces that are not free", required=False)

    def faces(self) -> FaceQuerySet:
        """A filter with an error is shown with it, and the others still apply."""
        self.full_clean()
        lookups = {"kind": "kind", "size": "size", "least_impressions": "weekly_impressions__gte"}
        given = {name: value for name, value in self.cleaned_data.items() if value}
        faces = Face.objects.filter(
            **{lookup: given[name] for name, lookup in lookups.items() if name in given}
        )
        return faces.matching(given["text"]) if "text" in given else faces


class PickForm(forms.Form):
    faces = forms.RegexField(r"^[0-9]{1,18}(,[0-9]{1,18})*$", required=False, max_length=8 * MOST_PICKED)
    """Ids between commas, since a request may have only so many fields."""
    total_seen = forms.DecimalField(required=False, max_digits=20)
    layout = forms.ModelChoiceField(AvailsLayout.objects.all(), required=False, empty_label="Our columns")

    def clean_faces(self) -> list[Face]:
        ids = list(dict.fromkeys(int(each) for each in self.cleaned_data["faces"].split(",") if each))
        faces = Face.objects.filter(is_for_sale=True).in_bulk(ids)
        if len(faces) < len(ids):
            raise forms.ValidationError("One of them is no longer for sale. Clear the picks, and pick again.")
        return [faces[pk] for pk in ids]
