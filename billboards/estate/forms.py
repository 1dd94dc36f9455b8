import re
from hashlib import sha256
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import UploadedFile
from unfold import widgets

from billboards.estate.changes import check_change, slots_for, zone_at
from billboards.inventory.models import Face, FacePhoto, whole_day
from billboards.inventory.venues import venue_names
from waypost.core.admin_fields import NotesField, hour_select
from waypost.core.forms import DayField
from waypost.files import limits
from waypost.files.photos import store_photo, suffix_of


class DaypartsField(forms.CharField):
    """The hours at which dayparts start, typed as times with commas between them."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(f"{hour:02}:00" for hour in value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[int]:
        hours = {0}
        for typed in super().clean(value).replace(",", " ").split():
            if not (hour := re.fullmatch(r"([01]?[0-9]|2[0-3])([:.]00)?", typed)):
                raise ValidationError(f"“{typed}” is not a whole hour from 00:00 to 23:00.")
            hours.add(int(hour[1]))
        return sorted(hours)

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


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

    daypart_starts = DaypartsField(
        label="Dayparts start at",
        initial=whole_day(),
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="Parts of the day that sell separately, like 07:00, 19:00. One always starts at midnight.",
    )
    notes = NotesField(required=False, help_text="Imported columns that no field takes are kept here too.")

    class Meta:
        widgets = {"opens_at": hour_select(), "closes_at": hour_select()}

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


class FacePhotoForm(forms.ModelForm):
    class Meta:
        model = FacePhoto
        fields = ["face", "photo", "caption", "order"]

    def clean_photo(self) -> Any:
        photo = self.cleaned_data["photo"]
        if not isinstance(photo, UploadedFile):
            return photo
        photo.seek(0)
        content = photo.read(limits.PICTURE_BYTES + 1)
        return ContentFile(content, f"{sha256(content).hexdigest()[:32]}{suffix_of(content)}")


class MapForm(forms.Form):
    q = forms.CharField(label="Search", required=False)
    kind = forms.ChoiceField(choices=[("", "Any"), *Face.Kind.choices], required=False)
    area = forms.ChoiceField(required=False, choices=lambda: [("", "Anywhere"), *Face.objects.area_choices()])
    day = DayField(required=False)
