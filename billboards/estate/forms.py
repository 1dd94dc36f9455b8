from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from unfold import widgets

from billboards.estate.changes import check_change, slots_for, zone_at
from billboards.inventory.models import Face, whole_day
from billboards.inventory.venues import venue_names
from waypost.core.forms import DayField
from waypost.files import limits
from waypost.files.photos import store_photo, suffix_of


class FaceForm(forms.ModelForm[Face]):
    venue_type = forms.TypedChoiceField(
        choices=lambda: [("", "Not set"), *venue_names().items()],
        coerce=int,
        empty_value=None,
        required=False,
        widget=widgets.UnfoldAdminSelectWidget,
        help_text="From the OpenOOH taxonomy.",
    )
    new_photo = forms.FileField(required=False, widget=widgets.UnfoldAdminFileFieldWidget)
    remove_photo = forms.BooleanField(required=False, widget=widgets.UnfoldBooleanSwitchWidget)

    daypart_starts = forms.JSONField(
        initial=whole_day(),
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="The hours at which parts of the day that sell separately start, like [0, 7, 19].",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        hints = {
            "slots": "Left empty, a screen gets 6.",
            "timezone": "Left empty, it follows the coordinates.",
        }
        for name in hints.keys() & self.fields.keys():
            field = self.fields[name]
            field.required, field.help_text = False, f"{field.help_text} {hints[name]}"
            if self.instance.pk is None:
                field.initial = self.initial[name] = None

    def clean_code(self) -> str:
        return " ".join(self.cleaned_data["code"].split())

    def clean_notes(self) -> dict[str, Any]:
        if not isinstance(notes := self.cleaned_data["notes"] or {}, dict):
            raise ValidationError('Write notes like {"Landlord": "City"}.')
        return notes

    def clean_new_photo(self) -> bytes | None:
        if not (file := self.cleaned_data["new_photo"]):
            return None
        content = file.read(limits.PICTURE_BYTES + 1)
        suffix_of(content)
        return content

    def clean(self) -> dict[str, Any]:
        super().clean()
        values = self.cleaned_data
        if self.errors:
            return values
        if (values["latitude"] is None) != (values["longitude"] is None):
            raise ValidationError("Give both latitude and longitude, or neither.")
        if values["slots"] is None or ("kind" in self.changed_data and "slots" not in self.changed_data):
            values["slots"] = slots_for(self.instance, values["kind"])
        values["timezone"] = values["timezone"] or zone_at(values["latitude"], values["longitude"])
        check_change(self.instance, values)
        return values

    def save(self, commit: bool = True) -> Face:
        if content := self.cleaned_data["new_photo"]:
            self.instance.photo = store_photo(self.instance, content)
        elif self.cleaned_data["remove_photo"]:
            self.instance.photo = ""
        return super().save(commit)


class MapForm(forms.Form):
    q = forms.CharField(label="Search", required=False)
    kind = forms.ChoiceField(choices=[("", "Any"), *Face.Kind.choices], required=False)
    area = forms.ChoiceField(required=False, choices=lambda: [("", "Anywhere"), *Face.objects.area_choices()])
    day = DayField(required=False)
