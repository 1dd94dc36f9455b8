"""What search engines read."""

import html
import json
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from etourism.catalogue.languages import site_languages
from etourism.catalogue.models import Departure, LocalTrip, Trip
from etourism.catalogue.pictures import picture_address
from etourism.reviews.models import Review
from etourism.reviews.ratings import Score
from etourism.search.snapshot import Catalogue, current_catalogue
from etourism.site.languages import hreflangs
from waypost.core.languages import root_of
from waypost.core.mail import absolute_url
from waypost.core.models import Installation

LONGEST_SITEMAP, LARGEST_SITEMAP = 50_000, 50_000_000
"""The protocol's limits for one file, in addresses and in bytes."""
Addresses = tuple[tuple[str, date], ...]
"""Each trip's, with the day on which it last changed."""
MOST_OFFERS = 50
PRIVATE = ("accounts/", "you/", "requests/", "bookings/", "tickets/", "guide/")
"""In every language."""


@require_safe
def sitemap(request: HttpRequest) -> HttpResponse:
    """Each language has its own, in which every trip names its addresses in the others."""
    entries = b""
    if Installation.current().has_trips:
        catalogue, addresses = current_catalogue(), {}
        for language in site_languages():
            with translation.override(language):
                addresses[language] = catalogue.worded(_addresses)
        entries = _sitemap_entries(absolute_url(""), translation.get_language(), tuple(addresses.items()))
    start = (
        b'<?xml version="1.0" encoding="UTF-8"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
        b' xmlns:xhtml="http://www.w3.org/1999/xhtml">'
    )
    return HttpResponse(start + entries + b"</urlset>", content_type="application/xml")


def _addresses(catalogue: Catalogue) -> Addresses:
    shown = [trip for trip in catalogue.trips if not trip.is_hidden][:LONGEST_SITEMAP]
    return tuple((trip.get_absolute_url(), trip.changed_at.date()) for trip in shown)


@lru_cache(maxsize=4)
def _sitemap_entries(site_address: str, language: str, addresses: tuple[tuple[str, Addresses], ...]) -> bytes:
    """Written once for each state of the catalogue. Django's view would do it for every request."""
    by_language, site, entries = dict(addresses), html.escape(site_address), bytearray()
    for place, (address, changed_on) in enumerate(by_language[language]):
        alternates = "".join(
            f'<xhtml:link rel="alternate" hreflang="{code}" href="{site}{other}"/>'
            for code, other in hreflangs({code: each[place][0] for code, each in addresses})
        )
        entries += (
            f"<url><loc>{site}{address}</loc><lastmod>{changed_on}</lastmod>{alternates}</url>".encode()
        )
        if len(entries) > LARGEST_SITEMAP:  # the limit is 50 MiB, which leaves room for this last one
            break
    return bytes(entries)


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    roots = list(map(root_of, site_languages()))
    private = (
        "/admin/",
        "/api/",
        "/player/",
        "/*?list=",
        *(root + path for root in roots for path in PRIVATE),
    )
    lines = ["User-agent: *", *(f"Disallow: {path}" for path in private)]
    lines += (f"Sitemap: {absolute_url(root)}sitemap.xml" for root in roots)
    return HttpResponse("\n".join(lines) + "\n", content_type="text/plain")


def structured_data(
    trip: Trip,
    local: LocalTrip,
    departures: list[tuple[Departure, int | None]],
    score: Score | None,
    reviews: Iterable[Review],
) -> SafeString:
    """A schema.org TouristTrip, safe inside a script element."""
    installation = Installation.current()
    offers = [(trip.price_on(departure), left, departure.key) for departure, left in departures[:MOST_OFFERS]]
    stops = filter(None, map(str.strip, local.itinerary.splitlines()))
    described: dict[str, Any] = {
        "@context": "https://schema.org",
        "@type": "TouristTrip",
        "name": str(local),
        "description": local.description,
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
            for price, left, name in offers or [(trip.from_price, None, str(local))]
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
