from functools import partial
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from billboards.occupancy.models import Flight
from ooh_market.artwork import submissions
from ooh_market.artwork.deadlines import deadline, lines_missing_artwork
from ooh_market.artwork.models import Artwork
from ooh_market.artwork.overview import UploadForm, overview
from ooh_market.artwork.print_pages import print_response
from ooh_market.contracts.models import Contract
from waypost.core.console import Entry, Menu, attempt, page, render_page

MAX_COMMENT = 2000
PIECES_A_PAGE, LINES_A_PAGE = 12, 25


@page("artwork/", permission="ooh_market.view_artwork", menu=Menu(Entry.ARTWORK, 10, "Artwork"))
def artwork_queue(request: HttpRequest) -> HttpResponse:
    waiting = Artwork.objects.awaiting_approval().order_by("pk")
    waiting = waiting.select_related("creative", "contract__advertiser", "replaces__creative")
    flights = Flight.objects.select_related("reservation__face")
    waiting = waiting.prefetch_related(Prefetch("creative__flights", flights))
    lists: dict[str, Paginator[Any]] = {
        "waiting": Paginator(waiting, PIECES_A_PAGE),
        "missing": Paginator(lines_missing_artwork(), LINES_A_PAGE),
    }
    shown = "missing" if request.GET.get("show") == "missing" else "waiting"
    its_page = lists[shown].get_page(request.GET.get("page"))
    context: dict[str, Any] = {"lists": lists, "shown": shown, "page": its_page}
    if shown == "missing":
        context["missing"] = [(deadline(line), line) for line in its_page]
    return render_page(request, "ooh_market/artwork/queue.html", "Artwork", **context)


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
        return redirect(reverse("admin:artwork_queue", query=request.GET))
    return redirect("admin:contract_artwork", artwork.contract_id)


@page("artwork/contract/<int:pk>/print-files/", permission="ooh_market.view_artwork")
def contract_print_files(request: HttpRequest, pk: int) -> Any:
    return print_response(request, get_object_or_404(Contract, pk=pk), "admin:contract_artwork")
