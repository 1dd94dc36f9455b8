"""A trip's page, with its pictures and its request form."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import patch_cache_control
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from etourism.bookings.seats import coming_departures
from etourism.catalogue import pictures
from etourism.catalogue.models import Trip
from etourism.enquiries.requesting import request_trip
from etourism.privacy.identity import Visit
from etourism.ranking.lists import similar_trips
from etourism.search.filters import whole_number
from etourism.search.snapshot import current_catalogue
from etourism.site.cards import cards, trip_facts
from etourism.site.forms import RequestForm
from etourism.site.previews import structured_data
from etourism.site.visits import site_view
from etourism.visitors.recording import record_request, record_view
from waypost.core.limits import within_limit
from waypost.core.mail import absolute_url
from waypost.errors import Refusal

REQUESTS_AN_HOUR = 10
YEAR = 365 * 24 * 3600


@require_http_methods(["GET", "HEAD", "POST"])
@site_view
def trip_page(request: HttpRequest, visit: Visit, trip_id: int, slug: str = "") -> HttpResponse:
    trip = _shown_trip(request, trip_id)
    departures = coming_departures(trip)
    email = request.user.email if request.user.is_authenticated else ""
    sent, months = request.POST if request.method == "POST" else None, request.GET.getlist("month")
    form = RequestForm(trip, departures, sent, months=months, initial={"email": email})
    visitor, status = visit.learner(), 200
    if not form.is_bound:
        if visitor:
            record_view(visitor, trip, whole_number(request.GET.get("list")), visit.address)
    elif form.is_valid():
        if not within_limit(f"trip-requests:{visit.address}", REQUESTS_AN_HOUR, 3600):
            form.add_error(None, _("That is a lot of requests. Please try again in an hour."))
            status = 429
        else:
            try:
                made = request_trip(trip, form.enquiry(), visit.start(), learn=visitor is not None)
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                if visitor:
                    record_request(visitor, trip, visit.address)
                return redirect(made)

    catalogue, wishes = current_catalogue(), visit.visitor.wishes if visit.visitor else []
    lowest_price = trip.lowest_price(each.price for each, left in departures if left != 0)
    context = trip_facts(trip, lowest_price) | {
        "asks_consent": visit.asks_consent,
        "form": form,
        "is_wished": trip.pk in wishes,
        "picture": pictures.picture_address(trip, "large"),
        "gallery": [
            (photo, *(pictures.picture_address(trip, size, photo) for size in ("card", "large")))
            for photo in trip.photos.all()
        ],
        "stops": [_stop(line) for line in trip.itinerary.splitlines() if line.strip()],
        "markers": _markers(trip),
        "next_departure": next((departure for departure, left in departures if left != 0), None),
        "similar": cards(catalogue, similar_trips(catalogue, visitor, trip), wishes),
        "structured_data": structured_data(trip, departures),
        "site_address": absolute_url(""),
    }
    return render(request, "etourism/site/trip.html", context, status=status)


@require_safe
def picture(request: HttpRequest, trip_id: int, size: str) -> HttpResponse:
    trip = _shown_trip(request, trip_id)
    if size not in pictures.SIZES:
        raise Http404
    photo = (
        get_object_or_404(trip.photos, pk=whole_number(request.GET["photo"]))
        if "photo" in request.GET
        else None
    )
    is_lasting = not trip.is_hidden and "v" in request.GET
    try:
        jpeg = pictures.picture_jpeg(trip, pictures.SIZES[size], photo)
    except pictures.UnreadablePhoto:
        jpeg, is_lasting = pictures.landscape_jpeg(trip, pictures.SIZES[size]), False
    response = HttpResponse(jpeg, content_type="image/jpeg")
    patch_cache_control(response, max_age=YEAR if is_lasting else 0)
    return response


@require_safe
def banner(request: HttpRequest) -> HttpResponse:
    return HttpResponse(
        pictures.banner_jpeg(), content_type="image/jpeg", headers={"Cache-Control": "max-age=86400"}
    )


def _shown_trip(request: HttpRequest, trip_id: int) -> Trip:
    """Staff may look at a hidden trip before it is published."""
    trip = get_object_or_404(Trip, pk=trip_id)
    if trip.is_hidden and not request.user.has_perm("etourism.view_trip"):
        raise Http404
    return trip


def _stop(line: str) -> tuple[str, str]:
    """A line like `Day 1: Arrive` has a heading; one without a short heading is all text."""
    heading, colon, text = line.strip().partition(": ")
    return (heading, text) if colon and len(heading) <= 60 else ("", line.strip())


def _markers(trip: Trip) -> list[dict[str, Any]]:
    if trip.latitude is None or trip.longitude is None:
        return []
    return [
        {
            "id": trip.pk,
            "latitude": trip.latitude,
            "longitude": trip.longitude,
            "title": trip.place or str(trip),
        }
    ]
