"""Screens come first: their polls take a short way, and other requests leave them some threads."""

import re
import threading
from typing import cast

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.middleware.common import CommonMiddleware

from billboards.players.views import poll
from waypost.core.middleware import Handler
from waypost.core.sides import is_on

POLL = re.compile(r"/player/[0-9a-f]+/playlist\.json")


def screens_first(get_response: Handler) -> Handler:
    # Sessions, messages and finding the view would double a poll's cost. This still checks the host.
    answer_poll = CommonMiddleware(lambda request: poll(request, request.path_info.split("/")[2]))
    places = threading.Semaphore(settings.WEB_THREADS_FOR_PAGES)

    def middleware(request: HttpRequest) -> HttpResponse:
        if POLL.fullmatch(request.path_info) and is_on(__name__):
            return cast(HttpResponse, answer_poll(request))
        if request.path_info.startswith(("/player/", "/healthz")):
            return get_response(request)
        if not places.acquire(blocking=False):
            words = "The server is busy, and has done nothing. Try again in a few seconds."
            return HttpResponse(words, "text/plain", 503, headers={"Retry-After": "5"})
        try:
            return get_response(request)
        finally:
            places.release()

    return middleware
