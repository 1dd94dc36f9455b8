"""A side that is switched off has no pages."""

from collections.abc import Callable
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from waypost.core.sides import is_on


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
