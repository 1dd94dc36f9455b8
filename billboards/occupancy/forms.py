from django import forms

from billboards.inventory.models import Face
from billboards.inventory.pickers import FACES
from waypost.core.forms import DayField


class BoardForm(forms.Form):
    q = forms.CharField(label="Code, name or area", required=False, max_length=100)
    kind = forms.ChoiceField(required=False, choices=[("", "Any"), *Face.Kind.choices])
    day = DayField(label="From", required=False)


class MaintenanceForm(forms.Form):
    face = forms.ModelChoiceField(FACES.records(), widget=FACES.one())
    first = DayField(label="First day")
    last = DayField(label="Last day (empty if unknown)", required=False)
    reason = forms.CharField(max_length=200)
