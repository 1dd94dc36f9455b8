"""The languages that the trip site speaks."""

from typing import Any

from django.conf import settings
from django.core.cache import caches
from django.db.models.signals import post_save
from django.utils import translation

from etourism.catalogue.models import SiteSettings
from waypost.core.phrasebooks import known_languages, language_name

KEY = "trips:languages"


def other_languages() -> list[str]:
    """Those that are turned on, beside the main one. Other processes see a change up to two seconds late."""
    languages = caches["local"].get(KEY)
    if languages is None:
        languages = [code for code in SiteSettings.current().languages if code != settings.LANGUAGE_CODE]
        caches["local"].set(KEY, languages, 2)
    return languages


def site_languages() -> list[str]:
    """The main one comes first."""
    return [settings.LANGUAGE_CODE, *other_languages()]


def possible_languages() -> list[str]:
    """Those that could be turned on, and so be translated into."""
    return [code for code in known_languages() if code != settings.LANGUAGE_CODE]


def language_choices(codes: list[str]) -> list[tuple[str, str]]:
    return [(code, language_name(code, "en")) for code in codes]


def speaking(language: str) -> translation.override:
    """A traveller's language or, if the site no longer speaks it, the main one."""
    return translation.override(language if language in other_languages() else settings.LANGUAGE_CODE)


def _forget(**signal: Any) -> None:
    caches["local"].delete(KEY)


post_save.connect(_forget, SiteSettings)
