from decimal import Decimal
from typing import Any

from django import forms

from waypost.core.money import MoneyFormField
from waypost.core.serving import EXTENSIONS

ACCEPTED_TYPES = ",".join(EXTENSIONS)


class AttributesField(forms.CharField):
    """A list of interests, typed with commas between them."""

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        words = (word.strip() for word in super().clean(value).split(","))
        return list(dict.fromkeys(filter(None, words)))


class TargetingForm(forms.Form):
    """What roadside screens go by when they choose among ads."""

    attributes = AttributesField(
        label="Interests it appeals to", required=False, max_length=500, help_text="Such as coffee, food."
    )
    profit = MoneyFormField(label="Profit a sale", required=False, min_value=Decimal(0))
