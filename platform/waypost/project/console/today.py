"""The console's home: what needs doing, then how the business is going."""

from django.http import HttpRequest, HttpResponse

from waypost.core.console import render_page
from waypost.jobs.model_pages import standings


def today(request: HttpRequest) -> HttpResponse:
    return render_page(request, "console/today.html", "Today", standings=standings())
