from django import forms

from billboards.inventory.models import Face

DAY_INPUT = forms.DateInput({"type": "date"}, "%Y-%m-%d")


class BoardForm(forms.Form):
    q = forms.CharField(label="Code, name or area", required=False, max_length=100)
    kind = forms.ChoiceField(required=False, choices=[("", "Any"), *Face.Kind.choices])
    day = forms.DateField(label="From", required=False, widget=DAY_INPUT)

    def clean_day(self) -> object:
        day = self.cleaned_data["day"]
        if day and not 2000 <= day.year <= 2100:
            raise forms.ValidationError("Choose a day in this century.")
        return day


class MaintenanceForm(forms.Form):
    face = forms.ModelChoiceField(Face.objects.defer("notes"))
    first = forms.DateField(label="First day", widget=DAY_INPUT)
    last = forms.DateField(label="Last day (empty if unknown)", required=False, widget=DAY_INPUT)
    reason = forms.CharField(max_length=200)
