"""The console's home: what needs doing, then how the business is going."""

from django.conf import settings
from django.core.cache import caches
from django.http import HttpRequest, HttpResponse

from billboards.inventory.models import Face
from etourism.catalogue.models import Trip
from waypost.console import todo, trends
from waypost.core.console import render_page
from waypost.core.models import Installation
from waypost.jobs.dispatch import worker_is_alive
from waypost.jobs.model_pages import standings
from waypost.jobs.models import Job
from waypost.jobs.queue import TRAINING

CHART_SECONDS = 60


def today(request: HttpRequest) -> HttpResponse:
    installation = Installation.current()
    charts_key = f"trends:{installation.has_media}:{installation.has_trips}"
    return render_page(
        request,
        "console/today.html",
        "Today",
        waiting=todo.waiting_for(request.user),
        charts=caches["local"].get_or_set(charts_key, lambda: trends.charts(installation), CHART_SECONDS),
        standings=standings(),
        has_worker=worker_is_alive(),
        working=Job.objects.filter(queue=TRAINING, status=Job.Status.RUNNING),
        needs_faces=installation.has_media and not Face.objects.exists(),
        needs_mail_server=not (installation.smtp_host or settings.DEMO),
        needs_trips=installation.has_trips and not Trip.objects.exists(),
    )
