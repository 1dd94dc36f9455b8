from django.contrib.auth.decorators import login_required
from django.db import DatabaseError
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.cache import cache_control, never_cache
from django.views.decorators.http import require_safe

from waypost.core.models import Installation
from waypost.jobs.dispatch import worker_is_alive


@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """Fails only without the database: pages and players go on working while the worker is down."""
    try:
        worker = "ok" if worker_is_alive() else "down"
    except DatabaseError:
        return JsonResponse({"status": "down", "database": "down", "worker": "unknown"}, status=503)
    return JsonResponse(
        {"status": "ok" if worker == "ok" else "degraded", "database": "ok", "worker": worker}
    )


@login_required
def after_sign_in(request: HttpRequest) -> HttpResponse:
    if request.user.is_staff:
        return redirect("admin:index")
    return redirect("/advertise/" if hasattr(request.user, "membership") else "trips:home")


@require_safe
@cache_control(max_age=600)
def logo(request: HttpRequest) -> FileResponse:
    if not (picture := Installation.current().logo):
        raise Http404
    return FileResponse(picture.open())
