"""What search engines read."""

import json
from datetime import datetime
from typing import Any

from django.contrib.sitemaps import Sitemap
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe

from etourism.catalogue.models import Departure, Trip
from etourism.catalogue.pictures import picture_address
from waypost.core.mail import absolute_url
from waypost.core.models import Installation


class TripSitemap(Sitemap[Trip]):
    def items(self) -> QuerySet[Trip]:
        shown = (
            Trip.objects.filter(is_hidden=False).only("name", "category", "code", "changed_at").order_by("pk")
        )
        return shown if Installation.current().has_trips else shown.none()

    def lastmod(self, trip: Trip) -> datetime:
        return trip.changed_at


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    private = ("/admin/", "/accounts/", "/api/", "/player/", "/you/", "/requests/", "/*?list=")
    lines = ["User-agent: *", *(f"Disallow: {path}" for path in private)]
    lines.append(f"Sitemap: {absolute_url(reverse('trips:sitemap'))}")
    return HttpResponse("\n".join(lines) + "\n", content_type="text/plain")


def structured_data(trip: Trip, departures: list[tuple[Departure, int | None]]) -> SafeString:
    """A schema.org TouristTrip, safe inside a script element."""
    installation = Installation.current()
    offers = [
        (trip.from_price if departure.price is None else departure.price, left, f"{departure.date}")
        for departure, left in departures
    ]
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
    return mark_safe(json.dumps(described).replace("<", "\\u003c"))
