"""A form that is sent twice takes effect once, on every page of every site.

Django masks the CSRF token afresh each time that it renders a page, so the token names the page that the user
saw. With the address, the fields and the files, it names one submission: a double click, a reload, and
Back then Send all repeat it, while any changed value makes another. A form needs to do nothing to be covered.
"""

import json
import time
from collections.abc import Callable
from datetime import timedelta
from hashlib import sha256
from typing import Any, TypeVar

from django.conf import settings
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from waypost.core.models import Submission

REMEMBERED_FOR = timedelta(days=1)
LONGEST_WAIT_SECONDS = 15
HALF = 32
"""A digest's first half stands for the form on one page, and its second for what was filled in."""
View = TypeVar("View", bound=Callable[..., Any])


def repeatable(view: View) -> View:
    """For a view that only sets a switch. On, off, then Back and on again must leave it on."""
    view.is_repeatable = True  # type: ignore[attr-defined]
    return view


class OnceOnly:
    """Answers a repeat by sending it where the first was sent.

    A submission has taken effect if its answer has a `Location` and adds no error message. Any other is
    forgotten, so that it can be tried again. The view runs outside any transaction of ours, which on SQLite
    would hold the write lock for as long as a video takes to check.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Any) -> HttpResponse:
        response = self.get_response(request)
        if attempt := getattr(request, "first_attempt", None):
            attempt.settle(response)
        return response

    def process_view(self, request: Any, view: Callable[..., Any], *arguments: Any) -> HttpResponse | None:
        # Asking for the fields of a program's request would use up its body.
        is_exempt = getattr(view, "csrf_exempt", False) or getattr(view, "is_repeatable", False)
        if request.method != "POST" or is_exempt or not _names_a_page(request):
            return None
        digest, deadline = _digest(request), time.monotonic() + LONGEST_WAIT_SECONDS
        while time.monotonic() < deadline:
            earlier = Submission.objects.filter(digest=digest).first()
            if earlier is None and _claim(digest):
                request.first_attempt = _Attempt(request, digest)
                return None
            if earlier and earlier.led_to:
                messages.info(request, _("You had sent that already, so it was not done again."))
                return redirect(earlier.led_to)
            time.sleep(0.1)  # its twin is being answered
        return render(request, "still_working.html", status=409)


class _Attempt:
    def __init__(self, request: HttpRequest, digest: str) -> None:
        self.request, self.record = request, Submission.objects.filter(digest=digest)
        self.others_of_form = Submission.objects.filter(digest__startswith=digest[:HALF]).exclude(
            digest=digest
        )
        self.errors, self.session_key = _count_errors(request), request.session.session_key

    def settle(self, response: HttpResponse) -> None:
        session = self.request.session
        # A browser drops the first answer to a double click, and with it the cookie that signs the user in.
        starts_session = session.session_key != self.session_key or (
            session.modified and not self.session_key
        )
        if "Location" in response and _count_errors(self.request) == self.errors and not starts_session:
            self.record.update(led_to=response["Location"] or self.request.path)
            if _edits_a_record(self.request):
                # It overwrote them, so to send one of them again is to change the record back.
                self.others_of_form.exclude(led_to="").delete()
        else:
            self.record.delete()


def _names_a_page(request: HttpRequest) -> bool:
    """A script may send the cookie's token, which never changes, so its repeats may well be meant."""
    token = request.POST.get("csrfmiddlewaretoken")
    return bool(token) and token != request.COOKIES.get(settings.CSRF_COOKIE_NAME)


def _edits_a_record(request: HttpRequest) -> bool:
    match = request.resolver_match
    return match is not None and match.app_name == "admin" and match.view_name.endswith("_change")


def _claim(digest: str) -> bool:
    try:
        with transaction.atomic():
            Submission.objects.filter(sent_at__lt=timezone.now() - REMEMBERED_FOR).delete()
            Submission.objects.create(digest=digest)
    except IntegrityError:
        return False
    return True


def _digest(request: HttpRequest) -> str:
    """Keyed, since the fields may hold a password."""
    files = [(name, list(map(_file_digest, uploads))) for name, uploads in request.FILES.lists()]
    form = [request.user.pk, request.get_full_path(), request.POST["csrfmiddlewaretoken"]]
    halves = form, [sorted(request.POST.lists()), sorted(files)]
    return "".join(
        salted_hmac(__name__, json.dumps(half), algorithm="sha256").hexdigest()[:HALF] for half in halves
    )


def _file_digest(upload: UploadedFile) -> str:
    digest = sha256(str(upload.name).encode(errors="replace"))
    for chunk in upload.chunks():
        digest.update(chunk)
    upload.seek(0)
    return digest.hexdigest()


def _count_errors(request: HttpRequest) -> int:
    waiting: Any = messages.get_messages(request)
    were_shown = waiting.used
    errors = sum(message.level >= messages.ERROR for message in waiting)
    waiting.used = were_shown  # reading them would otherwise take them off the next page
    return errors
