from functools import partial

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from billboards.creatives.forms import TargetingForm
from billboards.creatives.library import set_targeting
from ooh_market.advertisers.access import advertiser_view
from ooh_market.advertisers.models import Advertiser
from ooh_market.artwork import submissions
from ooh_market.artwork.models import Artwork
from ooh_market.artwork.overview import UploadForm, overview
from ooh_market.artwork.print_pages import print_response
from ooh_market.contracts.models import Contract
from waypost.core.console import attempt
from waypost.core.limits import within_limit
from waypost.core.serving import media_response

UPLOADS_AN_HOUR = 60


@advertiser_view
def artwork(request: HttpRequest, advertiser: Advertiser, pk: int) -> HttpResponse:
    contract = get_object_or_404(Contract.objects.open_to(advertiser), pk=pk)
    form = UploadForm(request, contract)
    if form.is_bound and not within_limit(f"artwork:{advertiser.pk}", UPLOADS_AN_HOUR, 3600):
        form.add_error(None, f"You can send {UPLOADS_AN_HOUR} files an hour. Try again later.")
    if form.submit():
        return redirect("portal:artwork", pk)
    return render(request, "ooh_market/artwork/portal.html", overview(contract) | {"form": form})


@advertiser_view
def print_files(request: HttpRequest, advertiser: Advertiser, pk: int) -> HttpResponseBase:
    contract = get_object_or_404(Contract.objects.open_to(advertiser), pk=pk)
    if request.method == "POST" and not within_limit(f"artwork:{advertiser.pk}", UPLOADS_AN_HOUR, 3600):
        messages.error(request, f"You can send {UPLOADS_AN_HOUR} files an hour. Try again later.")
        return redirect("portal:artwork", pk)
    return print_response(request, contract, "portal:artwork")


@advertiser_view
def file(request: HttpRequest, advertiser: Advertiser, pk: int) -> HttpResponseBase:
    return media_response(request, _own(advertiser, pk).creative.file)


@require_POST
@advertiser_view
def withdraw(request: HttpRequest, advertiser: Advertiser, pk: int) -> HttpResponse:
    own = _own(advertiser, pk)
    submissions.withdraw(own)
    messages.success(request, f"“{own}” is withdrawn, and plays no more.")
    return redirect("portal:artwork", own.contract_id)


@require_POST
@advertiser_view
def targeting(request: HttpRequest, advertiser: Advertiser, pk: int) -> HttpResponse:
    own, form = _own(advertiser, pk), TargetingForm(request.POST)
    if form.is_valid():
        set_targeting(own.creative, **form.cleaned_data)
        messages.success(request, f"Saved for “{own}”.")
    for field in form:
        for error in field.errors:
            messages.error(request, f"{field.label}: {error}")
    return redirect("portal:artwork", own.contract_id)


@require_POST
@advertiser_view
def reuse(request: HttpRequest, advertiser: Advertiser, pk: int, earlier: int) -> HttpResponse:
    contract, own = get_object_or_404(Contract.objects.open_to(advertiser), pk=pk), _own(advertiser, earlier)
    attempt(request, partial(submissions.reuse_artwork, contract, own), f"“{own}” awaits approval.")
    return redirect("portal:artwork", pk)


def _own(advertiser: Advertiser, pk: int) -> Artwork:
    return get_object_or_404(Artwork, pk=pk, contract__in=Contract.objects.open_to(advertiser))
