"""Proposals: for their advertiser, and for whoever it gave the link to."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from ooh_market.advertisers.access import advertiser_view
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts import proposals
from ooh_market.contracts.models import Contract
from ooh_market.contracts.summaries import summarise
from ooh_market.portal.browse_views import map_markers
from waypost.core.limits import client_address, within_limit
from waypost.core.pdf import pdf_response

OPENINGS_A_MINUTE = 30


@require_safe
@never_cache
def proposal(request: HttpRequest, token: str, as_pdf: bool = False) -> HttpResponseBase:
    if not within_limit(f"proposals:{client_address(request)}", OPENINGS_A_MINUTE, 60):
        return render(request, "portal/slow_down.html", status=429)
    contract = get_object_or_404(Contract, share_token=token)
    if as_pdf:
        return pdf_response(proposals.proposal_pdf(contract), contract.reference)
    summary = summarise(contract)
    is_free = {line.face: line not in summary.gone for line in summary.lines}
    markers = [each | {"url": ""} for each in map_markers(is_free)]
    return render(
        request, "portal/proposal.html", {"contract": contract, "summary": summary, "markers": markers}
    )


@require_safe
@advertiser_view
def contract_pdf(request: HttpRequest, advertiser: Advertiser, contract_id: int) -> HttpResponseBase:
    contract = get_object_or_404(Contract.objects.open_to(advertiser), pk=contract_id)
    return pdf_response(proposals.proposal_pdf(contract), contract.reference)
