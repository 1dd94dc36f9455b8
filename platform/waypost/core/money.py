"""Amounts in the installation's one currency."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from babel.numbers import format_currency, get_currency_precision
from django.db import models

from waypost.core.models import Installation


def money_field(verbose_name: str | None = None, **options: Any) -> Any:
    return models.DecimalField(verbose_name, max_digits=14, decimal_places=2, **options)


def round_money(amount: Decimal) -> Decimal:
    places = min(2, get_currency_precision(Installation.current().currency))
    return amount.quantize(Decimal(10) ** -places, ROUND_HALF_UP)


def format_money(amount: Decimal) -> str:
    installation = Installation.current()
    return format_currency(amount, installation.currency, locale=installation.locale)
