"""A trip's card. What is the same for every visitor is rendered once, which is most of a list's speed."""

from collections.abc import Collection, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import zip_longest
from typing import Any
from urllib.parse import urlencode

from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import mark_safe
from django.utils.translation import get_language

from etourism.catalogue.models import Trip
from etourism.catalogue.pictures import picture_address
from etourism.catalogue.wording import duration_text, price_text
from etourism.glossary.lookup import current_glossary
from etourism.ranking.lists import Listing
from etourism.reviews.ratings import Score, current_scores
from etourism.search.snapshot import Catalogue

WIDE_PLACES = (0, 9)
"""Two wide cards make ten fill three rows of four."""


def trip_facts(trip: Trip, lowest_price: Decimal | None) -> dict[str, Any]:
    is_shared = trip.price_per == Trip.PricePer.GROUP
    return {
        "trip": trip,
        "local": trip.local,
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
) -> str:
    """`months` are those of the filter. They go on to the trip's page, which offers a date in them."""
    if not listing.trips:
        return ""
    is_mosaic = listing.placement == "main" and len(listing.trips) == 10
    edition, shown = (catalogue.mark, get_language(), current_glossary().mark), []
    scores = current_scores()
    for position, (trip, reason) in enumerate(zip_longest(listing.trips, reasons)):
        size = "wide" if is_mosaic and position in WIDE_PLACES else "card"
        price, score = catalogue.lowest_prices[trip.pk], scores.get(trip.pk)
        card = _card(edition, trip, price, score, size, trip.pk in wishes, bool(reason))
        shown.append(card.replace("<reason>", escape(reason)) if reason else card)
    # Trips' text is escaped, so it holds no such marks. A template's loop would be far slower.
    query = urlencode({"list": listing.id or (), "month": months}, doseq=True)
    return mark_safe("".join(shown).replace("<query>", escape(query and f"?{query}")))


@lru_cache(maxsize=10_000)
def _card(
    edition: tuple[str, ...],
    trip: Trip,
    price: Decimal | None,
    score: Score | None,
    size: str,
    is_wished: bool,
    is_suggested: bool,
) -> str:
    """`edition` is only part of the key: another catalogue, language or translation has other cards."""
    context = trip_facts(trip, price) | {
        "wished": str(is_wished).lower(),
        "is_suggested": is_suggested,
        "score": score,
        "size": size,
        "picture": picture_address(trip, size),
    }
    return render_to_string("etourism/site/card.html", context)
