"""Amounts in the installation's one currency."""

from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache, partial
from typing import Any

from babel import Locale
from babel.numbers import format_currency, get_currency_precision
from django import forms
from django.core.validators import DecimalValidator
from django.db import models

from waypost.core.languages import reading_locale
from waypost.core.models import Installation
from waypost.errors import Refusal

MOST_PLACES = 3  # as dinars have
WHOLE_DIGITS = 12
CENT = Decimal("0.01")
_locale = lru_cache(Locale.parse)


def places() -> int:
    return min(get_currency_precision(Installation.currency_and_locale()[0]), MOST_PLACES)


def written_places() -> int:
    """Of amounts in forms, files and the API, where yen too have two."""
    return max(places(), 2)


def smallest_unit() -> Decimal:
    return Decimal(1).scaleb(-places())


def round_money(amount: Decimal) -> Decimal:
    return amount.quantize(smallest_unit(), ROUND_HALF_UP)


def check_whole(amount: Decimal) -> None:
    if amount != round_money(amount):
        currency = Installation.current().currency
        raise Refusal(f"{currency} has no coin for {amount}. Give a whole number of its smallest unit.")


def format_money(amount: Decimal) -> str:
    return money_writer()(amount)


def money_writer() -> Callable[[Decimal], str]:
    """For thousands of amounts: it looks up the currency and the locale once."""
    return partial(_written, Installation.currency_and_locale()[0], _locale(reading_locale()))


@lru_cache(5000)
def _written(currency: str, locale: Locale, amount: Decimal) -> str:
    return format_currency(amount or abs(amount), currency, locale=locale)  # zeros share a key, so no minus


class MoneyFormField(forms.DecimalField):
    """Takes as many places as the currency has when the form is shown or sent."""

    def __init__(self, **options: Any) -> None:
        options.update(max_digits=None, decimal_places=None)
        super().__init__(**options)

    def validate(self, value: Any) -> None:
        super().validate(value)
        if value is not None:
            DecimalValidator(WHOLE_DIGITS + written_places(), written_places())(value)


class MoneyField(models.DecimalField):
    """Has room for a third place, and reads back with two unless the amount needs it."""

    def from_db_value(self, value: Decimal | None, *_: Any) -> Decimal | None:
        return value if value is None or value != (cents := value.quantize(CENT)) else cents

    def formfield(self, *args: Any, **options: Any) -> Any:
        options.setdefault("form_class", MoneyFormField)
        return super().formfield(*args, **options)


def money_field(verbose_name: str | None = None, **options: Any) -> Any:
    digits = WHOLE_DIGITS + MOST_PLACES
    return MoneyField(verbose_name, max_digits=digits, decimal_places=MOST_PLACES, **options)
