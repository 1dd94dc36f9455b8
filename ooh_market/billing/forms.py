from decimal import Decimal
from typing import Any

from django import forms

from waypost.core.forms import DayField


def _amount(label: str, **options: Any) -> forms.DecimalField:
    return forms.DecimalField(label=label, max_digits=14, decimal_places=2, **options)


class PaymentForm(forms.Form):
    amount = _amount("Amount", help_text="Negative for a refund, or to take back a mistake.")
    day = DayField()
    reference = forms.CharField(max_length=200, required=False)
    balance_seen = _amount("", widget=forms.HiddenInput)


class CreditForm(forms.Form):
    net = _amount("Amount before tax")
    reason = forms.CharField(max_length=300)
    balance_seen = _amount("", widget=forms.HiddenInput)


class CancelForm(forms.Form):
    reason = forms.CharField(max_length=300)


class ExtensionForm(forms.Form):
    start = DayField(label="First day")


class WriteOffForm(forms.Form):
    further = _amount("Further credit note, before tax", min_value=Decimal(0), initial=0)
