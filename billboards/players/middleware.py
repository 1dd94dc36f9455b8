"""Screens come first: their frequent calls take a short way, and other requests leave them some threads."""

import threading
from contextlib import suppress
from typing import cast

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.middleware.common import CommonMiddleware
from django.urls import Resolver404, resolve

from billboards.players.urls import FREQUENT, PREFIX
from waypost.core.middleware import Handler
from waypost.core.sides import is_on


def short_way_for_screens(get_response: Handler) -> Handler:
    """Sessions, messages and the whole site's addresses would double a poll's cost."""

    def call_view(request: HttpRequest) -> HttpResponse:
        with suppress(Resolver404):
            match = resolve(request.path_info, "billboards.players.urls")
            if match.func in FREQUENT:
                return cast(HttpResponse, match.func(request, **match.kwargs))
        return get_response(request)

    checking_the_host = CommonMiddleware(call_view)

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith(f"/{PREFIX}") and is_on(__name__):
            return cast(HttpResponse, checking_the_host(request))
        return get_response(request)

    return middleware


def leave_threads_for_screens(get_response: Handler) -> Handler:
    places = threading.Semaphore(settings.WEB_THREADS_FOR_PAGES)

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith((f"/{PREFIX}", "/healthz")):
            return get_response(request)
        if not places.acquire(blocking=False):
            words = "The server is busy, and has done nothing. Try again in a few seconds."
            return HttpResponse(words, "text/plain", 503, headers={"Retry-After": "5"})
        try:
            return get_response(request)
        finally:
            places.release()

    return middleware
