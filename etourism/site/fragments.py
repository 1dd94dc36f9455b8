"""Parts of pages that are rendered once and then filled in, which is most of the home page's speed.

A blank is written like a tag, as `<list>`, so that no escaped text can be taken for one.
"""

from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from itertools import zip_longest
from typing import Any
from urllib.parse import urlencode

from django.core.cache import caches
from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language

from etourism.catalogue.models import Trip
from etourism.catalogue.pictures import picture_address
from etourism.catalogue.wording import duration_text, price_text
from etourism.ranking.lists import Listing
from etourism.search.snapshot import Catalogue

KEPT_SECONDS = 24 * 3600
WIDE_PLACES = (0, 9)
"""Two wide cards make ten fill three rows of four."""


def cached(key: str, render: Callable[..., str], *arguments: Any) -> str:
    local = caches["local"]
    html = local.get(key)
    if html is None:
        html = render(*arguments)
        local.set(key, html, KEPT_SECONDS)
    return html


def trip_facts(trip: Trip, lowest_price: Decimal | None) -> dict[str, Any]:
    is_shared = trip.price_per == Trip.PricePer.GROUP
    return {
        "trip": trip,
        "duration": duration_text(trip.duration),
        "price": price_text(lowest_price),
        "price_each": price_text(trip.price_each(lowest_price)) if is_shared else "",
    }


def cards(
    catalogue: Catalogue,
    listing: Listing,
    wishes: Collection[int],
    reasons: Sequence[str] = (),
    months: Sequence[str] = (),
) -> SafeString:
    """`months` are those of the filter. They go on to the trip's page, which offers a date in them."""
    is_mosaic = listing.placement == "main" and len(listing.trips) == 10
    prefix, filled = f"trips:card:{catalogue.mark}:{get_language()}", []
    for position, (trip, reason) in enumerate(zip_longest(listing.trips, reasons)):
        size, has_reason = "wide" if is_mosaic and position in WIDE_PLACES else "card", bool(reason)
        card = cached(f"{prefix}:{trip.pk}:{size}:{has_reason}", _card, catalogue, trip, size, has_reason)
        card = card.replace("<wished>", "true" if trip.pk in wishes else "false")
        filled.append(card.replace("<reason>", escape(reason)) if reason else card)
    query = urlencode({"list": listing.id or (), "month": months}, doseq=True)
    return mark_safe("".join(filled).replace("<list>", escape(query and f"?{query}")))


def _card(catalogue: Catalogue, trip: Trip, size: str, has_reason: bool) -> str:
    context = {"size": size, "picture": picture_address(trip, size), "has_reason": has_reason}
    return render_to_string(
        "etourism/site/card.html", trip_facts(trip, catalogue.lowest_prices[trip.pk]) | context
    )
