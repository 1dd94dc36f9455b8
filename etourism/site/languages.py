"""A page's language is in its address and nowhere else, so choosing one needs no cookie."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import is_valid_path
from django.utils import translation
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from etourism.catalogue.languages import other_languages, site_languages
from etourism.catalogue.models import Trip
from waypost.core.languages import other_language, root_of
from waypost.core.middleware import Handler
from waypost.core.models import Installation
from waypost.core.phrasebooks import known_languages, language_name

LIKE_A_LANGUAGE = re.compile(r"(?!api$)[a-z]{2,3}(-\w+)*")
"""Any other request goes by without a look at the settings."""


def language_by_prefix(get_response: Handler) -> Handler:
    """Django's own middleware would also heed the browser's language, and answer in any that Django knows."""

    def middleware(request: HttpRequest) -> HttpResponse:
        prefix, _, rest = request.path_info[1:].partition("/")
        if not LIKE_A_LANGUAGE.fullmatch(prefix):
            return get_response(request)
        if prefix in other_languages() and Installation.current().has_trips:
            with translation.override(prefix):
                response = get_response(request)
            response.headers.setdefault("Content-Language", prefix)
            return response
        # A ticket's link was mailed, so it outlasts its language's being turned off.
        response = get_response(request)
        match: Any = response.status_code == 404 and is_valid_path(f"/{rest}")
        if match and "token" in match.kwargs and prefix in (*known_languages(), settings.LANGUAGE_CODE):
            return redirect(request.get_full_path().removeprefix(f"/{prefix}"), preserve_request=True)
        return response

    return middleware


def in_each_language(address: str) -> dict[str, str]:
    rest = address.removeprefix(root_of(other_language()))
    return {language: root_of(language) + rest for language in site_languages()}


def trip_in_each_language(trip: Trip) -> dict[str, str]:
    """Its address ends in its name, which differs."""
    addresses = {}
    for language in site_languages():
        with translation.override(language):
            addresses[language] = trip.get_absolute_url()
    return addresses


def hreflangs(addresses: Mapping[str, str]) -> list[tuple[str, str]]:
    """A site in one language has none."""
    return (
        [*addresses.items(), ("x-default", addresses[settings.LANGUAGE_CODE])] if len(addresses) > 1 else []
    )


def search_engine_links(addresses: Mapping[str, str], site_address: str) -> SafeString:
    """The page's canonical address, and its alternates."""
    language = other_language() or settings.LANGUAGE_CODE
    return _links(site_address, addresses.get(language, ""), tuple(hreflangs(addresses)))


@lru_cache(maxsize=1024)
def _links(site: str, own: str, alternates: tuple[tuple[str, str], ...]) -> SafeString:
    others = format_html_join(
        "",
        '<link rel="alternate" hreflang="{}" href="{}">',
        ((code, site + each) for code, each in alternates),
    )
    return format_html('<link rel="canonical" href="{}">{}', site + own, others)


def switcher(request: HttpRequest) -> dict[str, Any]:
    """A context processor. Only the trip site's pages call what it gives."""

    def menu() -> str:
        addresses = in_each_language(request.get_full_path())
        return _menu(translation.get_language(), tuple(addresses.items())) if len(addresses) > 1 else ""

    return {"language_menu": menu}


@lru_cache(maxsize=256)
def _menu(current: str, addresses: tuple[tuple[str, str], ...]) -> str:
    links = [(code, language_name(code), address) for code, address in addresses]
    context = {"current": current, "name": language_name(current), "links": links}
    return render_to_string("etourism/site/languages.html", context)
