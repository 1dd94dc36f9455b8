"""A trip's page, with its pictures and its form to book or ask."""

from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import patch_cache_control
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from etourism.bookings.checkout import hold, is_booked_at_once
from etourism.bookings.lifecycle import tax_percent
from etourism.bookings.quotes import Party, quote
from etourism.bookings.seats import coming_departures
from etourism.bookings.wording import cancellation_terms, price_summary
from etourism.catalogue import pictures
from etourism.catalogue.models import USUAL_PARTY, Departure, Trip, TripPhoto
from etourism.enquiries.requesting import request_trip
from etourism.glossary.lookup import translated
from etourism.glossary.models import Part
from etourism.privacy.identity import Visit
from etourism.ranking.lists import similar_trips
from etourism.search.filters import whole_number
from etourism.search.snapshot import current_catalogue
from etourism.site.cards import cards, trip_facts
from etourism.site.forms import RequestForm, TripForm
from etourism.site.languages import search_engine_links, trip_in_each_language
from etourism.site.previews import structured_data
from etourism.site.reviews import trip_reviews
from etourism.site.visits import site_view
from etourism.visitors.recording import record_request, record_view
from waypost.core.limits import within_limit
from waypost.core.mail import absolute_url
from waypost.errors import Refusal

REQUESTS_AN_HOUR, CHECKOUTS_AN_HOUR = 10, 30
YEAR = 365 * 24 * 3600


@require_http_methods(["GET", "HEAD", "POST"])
@site_view
def trip_page(request: HttpRequest, visit: Visit, trip_id: int, slug: str = "") -> HttpResponse:
    trip = _shown_trip(request, trip_id)
    departures = coming_departures(trip)
    email = request.user.email if request.user.is_authenticated else ""
    sent, months = request.POST if request.method == "POST" else None, request.GET.getlist("month")
    priced = [(each, left) for each, left in departures if trip.price_on(each) is not None]
    can_book = any(left != 0 for _each, left in priced) and is_booked_at_once(trip)
    # What was sent says which form it was, since the last seat may have gone meanwhile.
    is_instant = "book" in sent if sent else can_book and "ask" not in request.GET
    form_class, offered = (TripForm, priced) if is_instant else (RequestForm, departures)
    form = form_class(trip, offered, sent, months=months, initial={"email": email})
    visitor, status = visit.learner(), 200
    if not form.is_bound:
        if visitor:
            record_view(visitor, trip, whole_number(request.GET.get("list")), visit.address)
    elif form.is_valid():
        kind, most = ("checkouts", CHECKOUTS_AN_HOUR) if is_instant else ("requests", REQUESTS_AN_HOUR)
        if not within_limit(f"trip-{kind}:{visit.address}", most, 3600):
            form.add_error(None, _("That is a lot of requests. Please try again in an hour."))
            status = 429
        else:
            try:
                return _take(form, visit)
            except Refusal as refusal:
                form.add_error(None, str(refusal))

    catalogue, wishes = current_catalogue(), visit.visitor.wishes if visit.visitor else []
    lowest_price = trip.lowest_price(each.price for each, left in departures if left != 0)
    reviews = trip_reviews(request, trip)
    context = trip_facts(trip, lowest_price)
    local, addresses = context["local"], trip_in_each_language(trip)
    context |= {
        "links": search_engine_links(addresses, absolute_url("")),
        "original_address": addresses[settings.LANGUAGE_CODE],
        "main_language": settings.LANGUAGE_CODE,
        **reviews,
        "asks_consent": visit.asks_consent,
        "form": form,
        "is_instant": is_instant,
        "can_book": can_book,
        "general_terms": cancellation_terms(trip, None),
        "summary": _summary(form, departures),
        "is_wished": trip.pk in wishes,
        "picture": pictures.picture_address(trip, "large"),
        "gallery": [
            (_caption(photo), *(pictures.picture_address(trip, size, photo) for size in ("card", "large")))
            for photo in trip.photos.all()
        ],
        "stops": [_stop(line) for line in local.itinerary.splitlines() if line.strip()],
        "markers": _markers(trip),
        "next_departure": next((departure for departure, left in departures if left != 0), None),
        "similar": cards(catalogue, similar_trips(catalogue, visitor, trip), wishes),
        "structured_data": structured_data(trip, local, departures, **reviews),
        "site_address": absolute_url(""),
    }
    return render(request, "etourism/site/trip.html", context, status=status)


@require_safe
def running_total(request: HttpRequest, trip_id: int) -> HttpResponse:
    """The part of the form that says what the party pays, for when its choices change."""
    trip = _shown_trip(request, trip_id)
    departures = coming_departures(trip)
    summary = _summary(TripForm(trip, departures, request.GET), departures)
    return render(request, "etourism/site/summary.html", {"summary": summary})


def _take(form: TripForm, visit: Visit) -> HttpResponse:
    trip, learner = form.trip, visit.learner()
    if not isinstance(form, RequestForm):
        day, start_time = form.cleaned_data["departure"]
        held = hold(trip, form.party(), day, start_time, visit.start(), learn=bool(learner))
        return redirect("trips:checkout", held.token)
    made = request_trip(trip, form.enquiry(), visit.start(), learn=bool(learner))
    if learner:
        record_request(learner, trip, visit.address)
    return redirect(made)


def _summary(form: TripForm, departures: list[tuple[Departure, int | None]]) -> dict[str, Any]:
    trip, departure = form.trip, next((each for each, _left in departures if each.key == form.chosen), None)
    try:
        lines = quote(trip, departure, form.party() if form.is_bound else Party(USUAL_PARTY))
    except Refusal:
        lines = []
    return price_summary(lines, tax_percent(), trip, departure.date if departure else None)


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


def _caption(photo: TripPhoto) -> str:
    return translated(Part.CAPTION, photo.caption) or _("Photo")


def _stop(line: str) -> tuple[str, str]:
    """A line like `Day 1: Arrive` has a heading; one without a short heading is all text."""
    heading, colon, text = line.strip().partition(": ")
    return (heading.rstrip(), text) if colon and len(heading) <= 60 else ("", line.strip())


def _markers(trip: Trip) -> list[dict[str, Any]]:
    if trip.latitude is None or trip.longitude is None:
        return []
    return [
        {
            "id": trip.pk,
            "latitude": trip.latitude,
            "longitude": trip.longitude,
            "title": trip.local.place or str(trip.local),
        }
    ]
