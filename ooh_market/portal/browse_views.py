from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from billboards.inventory.listings import AnyFace
from billboards.inventory.models import Face, FacePhoto
from ooh_market.advertisers.access import advertiser_view, for_client
from ooh_market.advertisers.actions import typed_for
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.alternatives import alternatives
from ooh_market.contracts.models import ContractLine
from ooh_market.portal import calendars, pictures
from ooh_market.portal.dates import chosen_dates
from ooh_market.portal.forms import LineForm, SearchForm
from ooh_market.portal.offers import offers_for, recommended_offers
from ooh_market.portal.search import Search, find_faces
from ooh_market.pricing.cards import rates_of
from ooh_market.sales.networks import network_shares
from ooh_market.waiting.offers import waits_of
from waypost.core.serving import media_response

CARDS_A_PAGE, CARDS_A_SHELF = 24, 8
FREE, TAKEN = "#0f766e", "#98a3ab"


@require_safe
def home(request: HttpRequest) -> HttpResponseBase:
    if hasattr(request.user, "membership"):
        return _shelves(request)
    for_sale = Face.objects.filter(is_for_sale=True)
    figures = for_sale.aggregate(faces=Count("pk"), impressions=Sum("weekly_impressions"))
    context = {
        "screens": for_sale.screens().count(),
        "areas": for_sale.exclude(area="").order_by().values("area").distinct().count(),
        "pictured": [for_sale.filter(kind=kind).order_by("-photo", "code").first() for kind in Face.Kind],
    }
    return render(request, "portal/landing.html", figures | context)


@advertiser_view
@for_client
def _shelves(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    dates = chosen_dates(request)
    again, new = recommended_offers(advertiser, dates, 3 * CARDS_A_SHELF)  # the selling rules may leave fewer
    context = {
        "dates": dates,
        "book_again": [offer for offer in again if offer.is_bookable][: CARDS_A_SHELF // 2],
        "new_for_you": [offer for offer in new if offer.is_bookable][:CARDS_A_SHELF],
    }
    return render(request, "portal/home.html", context)


@require_safe
@advertiser_view
@for_client
def browse(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    dates, form = chosen_dates(request), SearchForm(request.GET)
    form.full_clean()  # a filter with an error is shown with it, and the others still apply
    found = find_faces(advertiser, dates, Search(**form.cleaned_data))
    page = Paginator(found, CARDS_A_PAGE).get_page(request.GET.get("page"))
    distances = {
        each.face.pk: f"{each.kilometres:.1f} km away" for each in page if each.kilometres is not None
    }
    in_full = Face.objects.in_bulk([each.face.pk for each in page])
    context = {
        "dates": dates,
        "form": form,
        "page": page,
        "offers": offers_for(advertiser, [in_full[each.face.pk] for each in page], dates, distances),
        "markers": map_markers({each.face: each.is_bookable for each in found}),
    }
    return render(request, "portal/browse.html", context)


@require_safe
@advertiser_view
@for_client
def face(request: HttpRequest, advertiser: Advertiser, face_id: int) -> HttpResponse:
    shown, dates = get_object_or_404(Face, pk=face_id, is_for_sale=True), chosen_dates(request)
    [offer] = offers_for(advertiser, [shown], dates)
    context = {
        "dates": dates,
        "face": shown,
        "offer": offer,
        "rates": rates_of([shown], *dates)[shown.pk],
        "form": LineForm(shown, typed_for(request, "portal:add_to_plan", face_id), initial=dates._asdict()),
        "months": calendars.months(shown, dates),
        "markers": map_markers({shown: offer.is_bookable}),
    }
    if not offer.is_bookable:
        context["is_waiting"] = waits_of(advertiser, shown).filter(start=dates.first, end=dates.last).exists()
        wanted = ContractLine(face=shown, start=dates.first, end=dates.last)
        context["obstacle"] = alternatives(wanted, offer.quote.problem or "It is not free on all your dates.")
    return render(request, "portal/face.html", context)


@require_safe
@advertiser_view
@for_client
def networks(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    dates = chosen_dates(request)
    return render(
        request, "portal/networks.html", {"dates": dates, "shares": network_shares(advertiser, *dates)}
    )


@require_safe
@cache_control(max_age=3600)
def face_picture(request: HttpRequest, face_id: int) -> HttpResponseBase:
    shown = get_object_or_404(Face, pk=face_id, is_for_sale=True)
    if shown.photo:
        return media_response(request, shown.photo)
    return HttpResponse(pictures.draw(shown), content_type="image/svg+xml")


@require_safe
@cache_control(max_age=3600)
def further_photo(request: HttpRequest, photo_id: int) -> HttpResponseBase:
    return media_response(request, get_object_or_404(FacePhoto, pk=photo_id, face__is_for_sale=True).photo)


def map_markers(is_free: dict[AnyFace, bool]) -> list[dict[str, Any]]:
    address = reverse("portal:browse")  # once: reversing thousands of addresses would double the page's time
    return [
        {
            "id": face.pk,
            "latitude": face.latitude,
            "longitude": face.longitude,
            "title": face.title,
            "text": " · ".join(filter(None, [face.kind.title(), face.size])),
            "url": f"{address}{face.pk}/",
            "colour": FREE if free else TAKEN,
        }
        for face, free in is_free.items()
        if face.latitude is not None and face.longitude is not None
    ]
