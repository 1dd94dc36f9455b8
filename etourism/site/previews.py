"""What search engines read."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Any
from xml.sax.saxutils import escape

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from etourism.catalogue.models import Departure, Trip
from etourism.catalogue.pictures import picture_address
from etourism.reviews.models import Review
from etourism.reviews.ratings import Score
from etourism.search.snapshot import Catalogue, current_catalogue
from waypost.core.mail import absolute_url
from waypost.core.models import Installation

LONGEST_SITEMAP = 50_000
"""The protocol's limit for one file."""
MOST_OFFERS = 50


@require_safe
def sitemap(request: HttpRequest) -> HttpResponse:
    entries = (
        _sitemap_entries(current_catalogue(), absolute_url("")) if Installation.current().has_trips else b""
    )
    start = (
        b'<?xml version="1.0" encoding="UTF-8"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
    )
    return HttpResponse(start + entries + b"</urlset>", content_type="application/xml")


@lru_cache(maxsize=1)
def _sitemap_entries(catalogue: Catalogue, site_address: str) -> bytes:
    """Written once for each state of the catalogue. Django's view would do it for every request."""
    shown = [trip for trip in catalogue.trips if not trip.is_hidden][:LONGEST_SITEMAP]
    return "".join(
        f"<url><loc>{escape(site_address + trip.get_absolute_url())}</loc>"
        f"<lastmod>{trip.changed_at.date()}</lastmod></url>"
        for trip in shown
    ).encode()


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    private = (
        "/admin/",
        "/accounts/",
        "/api/",
        "/player/",
        "/you/",
        "/requests/",
        "/bookings/",
        "/tickets/",
        "/guide/",
        "/*?list=",
    )
    lines = ["User-agent: *", *(f"Disallow: {path}" for path in private)]
    lines.append(f"Sitemap: {absolute_url(reverse('trips:sitemap'))}")
    return HttpResponse("\n".join(lines) + "\n", content_type="text/plain")


def structured_data(
    trip: Trip, departures: list[tuple[Departure, int | None]], score: Score | None, reviews: Iterable[Review]
) -> SafeString:
    """A schema.org TouristTrip, safe inside a script element."""
    installation = Installation.current()
    offers = [(trip.price_on(departure), left, departure.key) for departure, left in departures[:MOST_OFFERS]]
    stops = filter(None, map(str.strip, trip.itinerary.splitlines()))
    described: dict[str, Any] = {
        "@context": "https://schema.org",
        "@type": "TouristTrip",
        "name": str(trip),
        "description": trip.description,
        "url": absolute_url(trip.get_absolute_url()),
        "image": absolute_url(picture_address(trip, "large")),
        "provider": {"@type": "Organization", "name": installation.legal_name},
        "itinerary": {
            "@type": "ItemList",
            "itemListElement": [
                {"@type": "ListItem", "position": position, "name": stop}
                for position, stop in enumerate(stops, 1)
            ],
        },
        "offers": [
            {
                "@type": "Offer",
                "name": name,
                "price": str(price),
                "priceCurrency": installation.currency,
                "availability": f"https://schema.org/{'SoldOut' if left == 0 else 'InStock'}",
            }
            for price, left, name in offers or [(trip.from_price, None, str(trip))]
            if price is not None
        ],
    }
    if score:
        described |= _rated(score, reviews)
    return mark_safe(json.dumps(described).replace("<", "\\u003c"))


def _rated(score: Score, reviews: Iterable[Review]) -> dict[str, Any]:
    """A TouristTrip has no rating of its own, but a Product has. Generated reviews have no author to give."""
    return {
        "@type": ["TouristTrip", "Product"],
        "aggregateRating": {
            "@type": "AggregateRating",
            "ratingValue": float(score.average),
            "ratingCount": score.reviews,
        },
        "review": [
            {
                "@type": "Review",
                "author": {"@type": "Person", "name": review.author or _("A traveller")},
                "datePublished": review.written_at.date().isoformat(),
                "reviewBody": review.text,
                "reviewRating": {"@type": "Rating", "ratingValue": review.stars},
            }
            for review in reviews
            if not review.is_generated
        ],
    }
