"""Fields that every app's forms share."""

from datetime import date
from decimal import Decimal
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy

EARLIEST_DAY, LATEST_DAY = date(1970, 1, 1), date(2199, 12, 31)
_OUT_OF_RANGE = format_lazy(
    gettext_lazy("Give a day in the years {first} to {last}."), first=EARLIEST_DAY.year, last=LATEST_DAY.year
)


class DayField(forms.DateField):
    """Bounded, because adding a day to 9999-12-31 overflows wherever that date is used later."""

    widget = forms.DateInput({"type": "date", "min": str(EARLIEST_DAY), "max": str(LATEST_DAY)}, "%Y-%m-%d")
    default_validators = [
        MinValueValidator(EARLIEST_DAY, _OUT_OF_RANGE),
        MaxValueValidator(LATEST_DAY, _OUT_OF_RANGE),
    ]


class PercentField(forms.DecimalField):
    """With the three places that a tax rate may have."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=100, decimal_places=3, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value.normalize():f}" if isinstance(value, Decimal) else value
