from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from auditlog.context import set_actor
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from waypost.core.languages import other_language, root_of
from waypost.core.models import Installation

Handler = Callable[[HttpRequest], HttpResponse]


def content_security_policy(get_response: Handler) -> Handler:
    """Nothing loads from another host but map tiles, and a form leads to no other but Stripe's Checkout."""
    tiles = urlsplit(settings.MAP_TILES.replace("{s}", "*"))
    tile_host = f"{tiles.scheme}://{tiles.netloc}" if tiles.netloc else ""
    policy = (
        f"default-src 'self'; img-src 'self' data: blob: {tile_host}; media-src 'self' blob:; "
        "style-src 'self' 'unsafe-inline'; object-src 'none'; base-uri 'none'; "
        "frame-ancestors 'none'; script-src 'self'"
    )

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        # The admin's theme runs on Alpine, which evaluates its attributes.
        allowance = " 'unsafe-eval'" if request.path.startswith("/admin/") else ""
        # Browsers hold a form's redirects to this too.
        forms = f"form-action 'self' {settings.STRIPE_CHECKOUT}; "
        response.headers.setdefault("Content-Security-Policy", forms + policy + allowance)
        return response

    return middleware


def installation_context(get_response: Handler) -> Handler:
    """Show times in the installation's zone, and put the user's name on whatever a request changes."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path == "/healthz":  # it must answer without the database
            return get_response(request)
        with timezone.override(Installation.current().zone):
            if request.method in ("GET", "HEAD") or not request.user.is_authenticated:
                return get_response(request)
            with set_actor(request.user):
                return get_response(request)

    return middleware


def template_context(request: HttpRequest) -> dict[str, Any]:
    return {
        "installation": Installation.current(),
        "is_demo": settings.DEMO,
        "root": root_of(other_language()),
    }
