from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from ooh_market.artwork import submissions
from ooh_market.artwork.deadlines import deadline, lines_missing_artwork
from ooh_market.artwork.models import Artwork
from ooh_market.artwork.overview import UploadForm, overview
from ooh_market.contracts.models import Contract
from waypost.core.console import Menu, Section, attempt, page, render_page

MAX_COMMENT = 2000


@page("artwork/", permission="ooh_market.view_artwork", menu=Menu(Section.PLAYOUT, "approval", 60, "Artwork"))
def artwork_queue(request: HttpRequest) -> HttpResponse:
    waiting = Artwork.objects.awaiting_approval().order_by("pk")
    waiting = waiting.select_related("creative", "contract__advertiser", "replaces__creative")
    waiting = waiting.prefetch_related("creative__flights__reservation__face")
    missing = sorted(((deadline(line), line) for line in lines_missing_artwork()), key=lambda pair: pair[0])
    return render_page(request, "ooh_market/artwork/queue.html", "Artwork", waiting=waiting, missing=missing)


@page("artwork/contract/<int:pk>/", permission="ooh_market.view_artwork")
def contract_artwork(request: HttpRequest, pk: int) -> HttpResponse:
    contract = get_object_or_404(Contract, pk=pk)
    form = UploadForm(request, contract)
    if form.submit():
        return redirect("admin:contract_artwork", pk)
    title = f"Artwork for {contract}"
    return render_page(request, "ooh_market/artwork/console.html", title, form=form, **overview(contract))


@page("artwork/<int:pk>/review/", permission="ooh_market.change_artwork")
@require_POST
def review_artwork(request: HttpRequest, pk: int) -> HttpResponse:
    artwork = get_object_or_404(Artwork, pk=pk)
    comment = request.POST.get("comment", "").replace("\0", "")[:MAX_COMMENT]
    if "approve" in request.POST:
        attempt(request, partial(submissions.approve, artwork, comment), f"“{artwork}” is approved.")
    else:
        attempt(request, partial(submissions.reject, artwork, comment), f"“{artwork}” is rejected.")
    if "from_queue" in request.POST:
        return redirect("admin:artwork_queue")
    return redirect("admin:contract_artwork", artwork.contract_id)
