from django.core.paginator import Paginator
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from billboards.inventory.models import Face
from ooh_market.recommendations.models import Prospect
from ooh_market.recommendations.prospects import DAYS_AHEAD, unsold_openings
from ooh_market.recommendations.tables import comparison_tables
from waypost.core.console import Entry, Menu, page, render_page
from waypost.jobs.models import Job
from waypost.jobs.queue import enqueue

VIEW = "ooh_market.view_opening"
OPENINGS_A_PAGE = 20


@page("sales/likely-buyers/", permission=VIEW, menu=Menu(Entry.ADVERTISERS, 20, "Likely buyers"))
def likely_buyers(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        enqueue("find_prospects", created_by=request.user)
        return redirect("admin:likely_buyers")
    search = request.GET.get("q", "").replace("\0", "").strip()[:200]
    openings = (
        unsold_openings()
        .filter(face__in=Face.objects.matching(search))
        .select_related("face")
        .prefetch_related(Prefetch("prospects", Prospect.objects.select_related("advertiser")))
    )
    return render_page(
        request,
        "ooh_market/recommendations/likely_buyers.html",
        "Likely buyers",
        page=Paginator(openings, OPENINGS_A_PAGE).get_page(request.GET.get("page")),
        search=search,
        days_ahead=DAYS_AHEAD,
        job=Job.objects.filter(kind="find_prospects").first(),
    )


@page("sales/recommendations/", permission=VIEW, menu=Menu(Entry.MODELS, 20, "Recommendation quality"))
def recommendation_quality(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        enqueue("evaluate", created_by=request.user, model="media")
        return redirect("admin:recommendation_quality")
    evaluations = Job.objects.filter(kind="evaluate", arguments__model="media")
    finished = evaluations.filter(status=Job.Status.SUCCEEDED).first()
    return render_page(
        request,
        "ooh_market/recommendations/quality.html",
        "Recommendation quality",
        job=evaluations.first(),
        finished=finished,
        tables=comparison_tables(finished.result) if finished and finished.result else [],
    )
