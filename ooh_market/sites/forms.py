from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files import File
from unfold import widgets

from billboards.inventory.models import Face, Site
from billboards.inventory.pickers import FACES
from ooh_market.sites.models import Cost, Scan, today
from waypost.core.money import check_whole
from waypost.core.papers import name_to_store
from waypost.errors import Refusal
from waypost.files.cells import Tags


class CategoriesField(forms.CharField):
    widget = widgets.UnfoldAdminTextInputWidget

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        return Tags().read(super().clean(value), "")


class ScannedForm(forms.ModelForm[Any]):
    new_scan = forms.FileField(
        label="Add a scan",
        required=False,
        widget=widgets.UnfoldAdminFileFieldWidget,
        help_text="PDF or photo.",
    )
    removed_scans = forms.ModelMultipleChoiceField(
        Scan.objects.none(), label="Remove", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.fields["removed_scans"].queryset = self.instance.scans.all()  # type: ignore[attr-defined]

    def clean_code(self) -> str:
        return " ".join(self.cleaned_data["code"].split())

    def clean_new_scan(self) -> tuple[File, str] | None:
        try:
            file = self.cleaned_data["new_scan"]
            return file and (file, name_to_store(file, or_picture=True))
        except Refusal as refusal:
            raise ValidationError(str(refusal)) from None

    def save_scans(self) -> None:
        self.cleaned_data["removed_scans"].delete()
        if self.cleaned_data["new_scan"]:
            file, stored_name = self.cleaned_data["new_scan"]
            self.instance.scans.create(name=file.name[-200:], file=File(file, stored_name))


class LeaseForm(ScannedForm):
    banned_categories = CategoriesField(
        required=False,
        max_length=2000,
        help_text="Advertisers' industries, between commas: Alcohol, Gambling.",
    )

    def clean(self) -> dict[str, Any]:
        super().clean()
        start, is_unsaid = self.cleaned_data.get("start"), not self.cleaned_data.get("paid_through")
        if not self.instance.pk and is_unsaid and start and start < today().replace(day=1):
            message = "Say how far its rent is paid. If none is, give the day before its first."
            self.add_error("paid_through", message)
        return self.cleaned_data


class CostForm(forms.ModelForm[Cost]):
    def clean_amount(self) -> Any:
        try:
            check_whole(self.cleaned_data["amount"])
        except Refusal as refusal:
            raise ValidationError(str(refusal)) from None
        return self.cleaned_data["amount"]


class SiteForm(forms.ModelForm[Site]):
    faces = forms.ModelMultipleChoiceField(
        Face.objects.all(), widget=FACES.several(), help_text="A face that you add leaves its old site."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self.initial["faces"] = list(self.instance.faces.all())
