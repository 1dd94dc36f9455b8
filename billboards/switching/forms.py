from typing import Any

from django import forms

from billboards.switching.models import Network
from billboards.switching.screens import mapped_screens
from waypost.core.forms import DayField


class NetworkForm(forms.ModelForm[Network]):
    class Meta:
        model = Network
        fields = ("name", "is_switching", "faces")
        widgets = {"faces": forms.CheckboxSelectMultiple}
        error_messages = {"faces": {"required": "Choose at least one screen."}}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["faces"]
        field.queryset = mapped_screens().order_by("code")


class ReplayForm(forms.Form):
    network = forms.ModelChoiceField(Network.objects.all(), required=False, empty_label="All")
    day = DayField(required=False)
