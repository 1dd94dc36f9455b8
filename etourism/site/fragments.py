"""Parts of pages that are rendered once and then filled in, which is most of the home page's speed.

A blank is written like a tag, as `<list>`, so that no escaped text can be taken for one.
"""

from collections.abc import Callable, Collection, Sequence
from itertools import zip_longest
from typing import Any

from django.core.cache import caches
from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language

from etourism.catalogue.filters import FACETS, SORTS, Search, choices_by_facet
from etourism.catalogue.models import Trip
from etourism.catalogue.pictures import picture_address
from etourism.catalogue.snapshot import Catalogue, digest
from etourism.catalogue.wording import duration_text, price_text
from etourism.ranking.lists import Listing

KEPT_SECONDS = 24 * 3600
WIDE_PLACES = (0, 9)
"""Two wide cards make ten fill three rows of four."""
SHORTCUTS = 10


def cached(
    catalogue: Catalogue, name: str, template: str, context: Callable[[], dict[str, Any]]
) -> SafeString:
    key = f"trips:{catalogue.mark}:{get_language()}:{name}"
    html = caches["local"].get(key)
    if html is None:
        html = str.__str__(render_to_string(f"etourism/site/{template}.html", context()))
        caches["local"].set(key, html, KEPT_SECONDS)
    return mark_safe(html)


def trip_facts(trip: Trip) -> dict[str, Any]:
    is_shared = trip.price_per == Trip.PricePer.GROUP
    return {
        "trip": trip,
        "duration": duration_text(trip.duration),
        "price": price_text(trip.from_price),
        "price_each": price_text(trip.price_each(trip.from_price)) if is_shared else "",
    }


def cards(
    catalogue: Catalogue, listing: Listing, wishes: Collection[int], reasons: Sequence[str] = ()
) -> SafeString:
    is_mosaic = listing.placement == "main" and len(listing.trips) == 10
    filled = [
        _card(catalogue, trip, "wide" if is_mosaic and position in WIDE_PLACES else "card", bool(reason))
        .replace("<wished>", "true" if trip.pk in wishes else "false")
        .replace("<reason>", escape(reason) if reason else "")
        for position, (trip, reason) in enumerate(zip_longest(listing.trips, reasons))
    ]
    return mark_safe("".join(filled).replace("<list>", f"?list={listing.id}" if listing.id else ""))


def filter_bar(catalogue: Catalogue, search: Search) -> SafeString:
    def context() -> dict[str, Any]:
        facets = choices_by_facet(catalogue, search)
        return {
            "search": search,
            "facets": [
                (FACETS[facet], choices, sum(choice.is_chosen for choice in choices))
                for facet, choices in facets.items()
                if choices
            ],
            "chosen": [choice for choices in facets.values() for choice in choices if choice.is_chosen],
            "sort": SORTS[search.sort],
            "sorts": [
                (label, Search(search.text, search.choices, sort).address()) for sort, label in SORTS.items()
            ],
        }

    return cached(catalogue, f"filters:{digest(search)}", "filters", context)


def hero(catalogue: Catalogue, search: Search, *, is_compact: bool) -> SafeString:
    def context() -> dict[str, Any]:
        categories = [] if is_compact else choices_by_facet(catalogue, Search())["category"]
        largest = sorted(categories, key=lambda choice: -choice.trip_count)[:SHORTCUTS]
        return {
            "search": search,
            "is_compact": is_compact,
            "headline": catalogue.headline,
            "shortcuts": largest,
        }

    return cached(catalogue, f"hero:{is_compact}:{digest(search)}", "hero", context)


def _card(catalogue: Catalogue, trip: Trip, size: str, has_reason: bool) -> str:
    def context() -> dict[str, Any]:
        return trip_facts(trip) | {
            "size": size,
            "picture": picture_address(trip, size),
            "has_reason": has_reason,
        }

    return cached(catalogue, f"card:{trip.pk}:{size}:{has_reason}", "card", context)
