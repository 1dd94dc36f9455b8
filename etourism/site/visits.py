"""What every page of the trip site does before and after its own work."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from etourism.catalogue.models import Trip
from etourism.privacy.identity import Visit
from etourism.visitors.recording import record_arrival
from waypost.core.limits import within_limit

POSTS_A_MINUTE = 60


def site_view(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Call `view(request, visit, …)`. No cache keeps its page, and its forms are rate limited."""

    @wraps(view)
    def wrapped(request: HttpRequest, *arguments: Any, **named: Any) -> HttpResponse:
        visit = Visit.of(request)
        if request.method == "POST" and not within_limit(f"trip-forms:{visit.address}", POSTS_A_MINUTE, 60):
            return render(request, "etourism/site/slow_down.html", status=429)
        response = view(request, visit, *arguments, **named)
        visit.leave_cookies(response)
        response["Cache-Control"] = "private, no-cache"
        return response

    return wrapped


@site_view
def arrive_from_outside(request: HttpRequest, visit: Visit, trip: Trip, source: str) -> HttpResponse:
    """Call as `arrive_from_outside(request, trip, source)`, and return the redirect that it gives.

    The visitor's lists start from this trip, and their later requests carry `source`.
    """
    if trip.is_hidden:
        return redirect("trips:home")
    if visitor := visit.learner():
        record_arrival(visitor, trip, source)
    return redirect(trip)


def go_back(request: HttpRequest, otherwise: str = "trips:home") -> HttpResponse:
    address = request.POST.get("next", "")
    is_own = (
        address.startswith("/") and url_has_allowed_host_and_scheme(address, None) and address.isprintable()
    )
    return redirect(address if is_own else otherwise)
