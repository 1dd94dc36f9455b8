"""Buying impressions in the portal, and following a campaign."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from ooh_market.advertisers.access import advertiser_view, for_client, signed_in_user
from ooh_market.advertisers.actions import checked, portal_action
from ooh_market.advertisers.models import Advertiser
from ooh_market.campaigns.forms import BriefForm, TakeForm
from ooh_market.campaigns.progress import Progress, campaigns
from ooh_market.campaigns.selling import hold_campaign
from ooh_market.contracts.models import Contract
from ooh_market.pricing.models import CpmRate
from waypost.core.limits import within_limit

OFFERS_A_MINUTE = 30
MOST_SCREENS_LISTED = 200


@require_safe
@advertiser_view
@for_client
def buy(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    form, offer = BriefForm(request.GET), None
    if form.is_valid():
        if within_limit(f"offers:{advertiser.pk}", OFFERS_A_MINUTE, 60):
            offer = form.offer_to(advertiser)
        else:
            form.add_error(None, "That is too many offers at once. Try again in a minute.")
    picked = list(getattr(form, "cleaned_data", {}).get("screens", ()))
    listed = picked or (list(offer.screens) if offer and len(offer.screens) <= MOST_SCREENS_LISTED else [])
    context = {"is_on_sale": CpmRate.objects.exists(), "listed": listed, "is_picked": bool(picked)}
    return render(request, "ooh_market/campaigns/portal_offer.html", form.context(offer) | context)


@portal_action
@for_client
def take(request: HttpRequest, advertiser: Advertiser) -> HttpResponse:
    brief, terms = checked(BriefForm(request.POST)).brief(), checked(TakeForm(request.POST)).cleaned_data
    by, is_requested = signed_in_user(request), "hold" not in request.POST
    return redirect(hold_campaign(advertiser, brief, **terms, by=by, is_requested=is_requested))


@require_safe
@advertiser_view
def report(request: HttpRequest, advertiser: Advertiser, pk: int) -> HttpResponse:
    contract = get_object_or_404(campaigns() & Contract.objects.open_to(advertiser), pk=pk)
    context = {"contract": contract, "progress": Progress(contract)}
    return render(request, "ooh_market/campaigns/portal_report.html", context)
