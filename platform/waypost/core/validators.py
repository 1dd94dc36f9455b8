from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError
from babel.numbers import is_currency
from django.core.exceptions import ValidationError


def validate_timezone(name: str) -> None:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValidationError(f"“{name}” is not a time zone. Write it like Europe/Berlin.") from None


def validate_locale(name: str) -> None:
    try:
        Locale.parse(name)
    except (UnknownLocaleError, ValueError):
        raise ValidationError(f"“{name}” is not a locale. Write it like en_GB or de_DE.") from None


def validate_currency(code: str) -> None:
    if not is_currency(code):
        raise ValidationError(f"“{code}” is not a currency code. Write it like USD or EUR.")
