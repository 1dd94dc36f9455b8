"""Polls are nine requests in ten. Sessions, messages and finding the view would double what each costs."""

import re
from typing import cast

from django.http import HttpRequest, HttpResponse
from django.middleware.common import CommonMiddleware

from billboards.players.views import poll
from waypost.core.middleware import Handler
from waypost.core.sides import is_on

POLL = re.compile(r"/player/[0-9a-f]+/playlist\.json")


def polls_first(get_response: Handler) -> Handler:
    # It checks the host, and gives the answer its length.
    answer = CommonMiddleware(lambda request: poll(request, request.path_info.split("/")[2]))

    def middleware(request: HttpRequest) -> HttpResponse:
        is_poll = POLL.fullmatch(request.path_info) and is_on(__name__)
        return cast(HttpResponse, answer(request)) if is_poll else get_response(request)

    return middleware
