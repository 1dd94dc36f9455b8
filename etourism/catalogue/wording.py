"""Durations and prices as travellers read them."""

from datetime import timedelta
from decimal import Decimal

from babel import Locale
from babel.numbers import format_currency
from django.utils.formats import number_format
from django.utils.translation import ngettext

from waypost.core.languages import reading_locale
from waypost.core.models import Installation
from waypost.core.money import format_money


def duration_text(duration: timedelta | None) -> str:
    if not duration:
        return ""
    hours = duration.total_seconds() / 3600
    if hours < 1:
        minutes = round(hours * 60)
        return ngettext("%d minute", "%d minutes", minutes) % minutes
    if hours < 24:
        return ngettext("%s hour", "%s hours", 1 if hours == 1 else 2) % number_format(f"{round(hours, 1):g}")
    days = -int(-hours // 24)
    return ngettext("%d day", "%d days", days) % days


def price_text(amount: Decimal | None) -> str:
    """A whole amount goes without its cents."""
    if amount is None:
        return ""
    if amount % 1:
        return format_money(amount)
    locale = reading_locale()
    pattern = Locale.parse(locale).currency_formats["standard"].pattern.replace(".00", "")
    return format_currency(amount, Installation.current().currency, pattern, locale, currency_digits=False)
