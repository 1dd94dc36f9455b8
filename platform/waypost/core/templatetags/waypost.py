"""Filters and tags that every template has without loading them."""

from datetime import date
from decimal import Decimal
from typing import Any

from babel.numbers import format_decimal
from django import template
from django.conf import settings
from django.forms.utils import flatatt
from django.template.defaultfilters import date as format_date
from django.utils.crypto import get_random_string

from waypost.core.languages import reading_locale
from waypost.core.models import Installation
from waypost.core.money import format_money

register = template.Library()


@register.filter
def money(amount: Decimal | None, missing: str = "—") -> str:
    return missing if amount is None or amount == "" else format_money(amount)


@register.filter
def percent(rate: Decimal) -> str:
    return f"{rate.normalize():f}%"


@register.filter
def number(value: float | None, missing: str = "unknown") -> str:
    """A whole number with the reader's separators. No value is never shown as zero."""
    if value is None or value == "":
        return missing
    return format_decimal(round(value), locale=reading_locale())


@register.simple_tag
def date_range(first: date | None, last: date | None) -> str:
    """Such as "1 Dec to 6 Dec 2026". The first day has its year too, where that is another."""
    is_one_year = first and last and first.year == last.year
    return f"{format_date(first, 'j M' if is_one_year else 'j M Y')} to {format_date(last, 'j M Y')}"


@register.simple_tag
def legal_name() -> str:
    """For mail that is rendered without a request, and so without `installation`."""
    return Installation.current().legal_name


@register.inclusion_tag("components/ask_first.html")
def ask_first(
    label: str,
    consequence: str,
    *,
    about: object = "",
    look: str = "button danger",
    yes: str = "",
    **attributes: Any,
) -> dict[str, Any]:
    """A submit button for what cannot be undone. `attributes`, such as `name`, go on its Yes."""
    return {
        "label": label,
        "consequence": consequence,
        "about": about,
        "look": look,
        "yes": yes or f"Yes, {label[0].lower()}{label[1:]}",
        "attributes": flatatt(attributes),
        "id": f"question-{get_random_string(8)}",
    }


@register.inclusion_tag("components/chart.html")
def chart(spec: dict[str, Any], description: str) -> dict[str, Any]:
    """Draw `{type, labels, datasets, options}` with Chart.js; `description` is for screen readers."""
    return {"spec": spec, "description": description, "id": f"chart-{get_random_string(8)}"}


@register.inclusion_tag("components/map.html")
def street_map(markers: list[dict[str, Any]], description: str) -> dict[str, Any]:
    """Draw `{id, latitude, longitude, title, text, url, colour}` markers with Leaflet."""
    spec = {
        "markers": markers,
        "tiles": settings.MAP_TILES,
        "attribution": settings.MAP_ATTRIBUTION,
        "streets": settings.MAP_STREETS,
    }
    return {"spec": spec, "description": description, "id": f"map-{get_random_string(8)}"}
