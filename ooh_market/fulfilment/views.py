from functools import partial

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from billboards.delivery.models import Posting
from ooh_market.advertisers.access import advertiser_view
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.models import Contract
from ooh_market.fulfilment.report_page import report_response
from waypost.core.serving import media_response


@advertiser_view
def delivery(request: HttpRequest, advertiser: Advertiser, pk: int) -> HttpResponseBase:
    contract = get_object_or_404(Contract.objects.open_to(advertiser), pk=pk)
    return report_response(
        request, contract, partial(render, request, "ooh_market/fulfilment/portal_delivery.html")
    )


@advertiser_view
def posting_photo(request: HttpRequest, advertiser: Advertiser, pk: int) -> HttpResponseBase:
    posting = get_object_or_404(
        Posting, pk=pk, flight__line__contract__in=Contract.objects.open_to(advertiser)
    )
    return media_response(request, posting.photo)
