from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from billboards.inventory.models import Face
from ooh_market.advertisers.access import advertiser_view, for_client
from ooh_market.advertisers.actions import checked, portal_action
from ooh_market.advertisers.models import Advertiser
from ooh_market.portal.dates import chosen_dates
from ooh_market.portal.offers import recommended_offers
from ooh_market.portal.recommendation_forms import AdoptForm, BriefForm
from ooh_market.recommendations.planning import Brief, adopt, suggest_plan
from waypost.core.limits import within_limit
from waypost.errors import Refusal

CARDS_A_LIST = 12
PLANS_A_MINUTE = 30


@require_safe
@advertiser_view
@for_client
def recommended(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    dates = chosen_dates(request)
    again, new = recommended_offers(advertiser, dates, CARDS_A_LIST)
    context = {"dates": dates, "book_again": again, "new_for_you": new}
    return render(request, "portal/recommended.html", context)


@require_safe
@advertiser_view
@for_client
def plan_for_me(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    dates, form = chosen_dates(request), BriefForm(request.GET if "budget" in request.GET else None)
    context: dict[str, Any] = {"dates": dates, "form": form}
    if form.is_valid():
        brief = Brief(first=dates.first, last=dates.last, **form.cleaned_data)
        try:
            if not within_limit(f"plan_for_me:{advertiser.pk}", PLANS_A_MINUTE, 60):
                raise Refusal("That is too many plans at once. Try again in a minute.")
            context["suggestion"] = suggestion = suggest_plan(advertiser, brief)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            faces = [pick.line.face for pick in suggestion.picks]
            context |= {"face_ids": [face.pk for face in faces], "markers": _markers(faces)}
    if form.is_bound:
        for_sale = Face.objects.filter(is_for_sale=True)
        context |= {name: for_sale.filter(pk__in=form.cleaned_data[name]) for name in ("pinned", "dropped")}
    return render(request, "portal/plan_for_me.html", context)


@portal_action
@for_client
def adopt_plan(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    return redirect(adopt(advertiser, **checked(AdoptForm(request.POST)).cleaned_data))


def _markers(faces: list[Face]) -> list[dict[str, Any]]:
    return [
        {"id": face.pk, "title": face.title, "latitude": face.latitude, "longitude": face.longitude}
        for face in faces
        if face.latitude is not None and face.longitude is not None
    ]
