"""The installation has one main language. A traveller's request or mail may be in another."""

from django.conf import settings
from django.utils import translation

from waypost.core.models import Installation


def other_language() -> str:
    """The code of the language being read, or nothing if that is the main one."""
    language = translation.get_language()
    return "" if not language or language == settings.LANGUAGE_CODE else language


def in_main_language() -> translation.override:
    """For what staff read, whoever's request caused it."""
    return translation.override(settings.LANGUAGE_CODE)


def root_of(language: str) -> str:
    """Where that language's addresses begin."""
    return "/" if language in ("", settings.LANGUAGE_CODE) else f"/{language}/"


def reading_locale() -> str:
    """For amounts. The installation's own holds for its language too, since it knows the country."""
    own, language = Installation.currency_and_locale()[1], other_language()
    return translation.to_locale(language) if language and not own.startswith(f"{language}_") else own
