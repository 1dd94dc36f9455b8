from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from ooh_market.recommendations.tables import comparison_tables
from waypost.core.console import Entry, Menu, page, render_page
from waypost.jobs.models import Job
from waypost.jobs.queue import enqueue


@page(
    "sales/recommendations/",
    permission="ooh_market.view_contract",
    menu=Menu(Entry.MODELS, 20, "Recommendation quality"),
)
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
