from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.urls import path

from waypost.jobs.models import Job
from waypost.project.urls import urlpatterns as product


def bare(request: HttpRequest) -> HttpResponse:
    """One read and one write."""
    job = Job.objects.filter(pk=1)
    title = job.values_list("title", flat=True).get()
    job.update(progress=F("progress") + 1)
    return HttpResponse(title)


urlpatterns = [path("bare/", bare), *product]
