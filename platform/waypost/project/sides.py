"""An operator may run only the media business, or only the trip site. The other side then has no pages."""

from collections.abc import Callable
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from waypost.core.models import Installation

MEDIA = ("billboards", "ooh_market", "waypost.project.api.media", "waypost.project.promotions")
TRIPS = ("etourism", "waypost.project.api.trips", "waypost.project.promotions")


def is_on(module_name: str) -> bool:
    """Whether the side that this module belongs to, if any, is switched on."""
    is_media, is_trips = module_name.startswith(MEDIA), module_name.startswith(TRIPS)
    if not (is_media or is_trips):
        return True
    installation = Installation.current()
    return (installation.has_media or not is_media) and (installation.has_trips or not is_trips)


class OnlySidesThatAreOn(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *arguments: Any
    ) -> HttpResponse | None:
        record_admin = getattr(view, "model_admin", None)
        if is_on((record_admin.model if record_admin else view).__module__):
            return None
        if request.path == "/":
            return redirect("/advertise/")
        raise Http404
