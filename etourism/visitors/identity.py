"""Who is asking for a page, and whether they may be learned from."""

import secrets
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from typing import Any

from crawlerdetect import CrawlerDetect
from django.contrib.auth.signals import user_logged_in
from django.db import transaction
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from etourism.visitors.models import Visitor
from etourism.visitors.privacy import join_account
from waypost.accounts.models import User
from waypost.core.limits import client_address

COOKIE = "visitor"
LONGEST_VISIT = timedelta(hours=12)
"""Browsers restore session cookies, so the server ends a visit too."""
REMEMBERED_FOR = timedelta(days=365)
LASTING = (Visitor.Consent.AGREED, Visitor.Consent.OFF)


@dataclass
class Visit:
    request: HttpRequest
    visitor: Visitor | None
    needs_cookie: bool = False

    @classmethod
    def of(cls, request: HttpRequest) -> "Visit":
        if request.user.is_authenticated:
            return cls(request, Visitor.objects.filter(user=request.user.pk).first())
        return cls(request, _guest(request))

    @property
    def has_privacy_control(self) -> bool:
        return self.request.META.get("HTTP_SEC_GPC") == "1"

    @property
    def is_person(self) -> bool:
        """Neither a crawler, nor a browser fetching a page that nobody has asked for yet."""
        meta = self.request.META
        purposes = (meta.get(f"HTTP_{name}", "") for name in ("SEC_PURPOSE", "PURPOSE", "X_PURPOSE", "X_MOZ"))
        is_ahead = self.request.method == "HEAD" or any(each.startswith("pre") for each in purposes)
        return not is_ahead and not _is_crawler(meta.get("HTTP_USER_AGENT", "")[:300])

    @property
    def is_personalised(self) -> bool:
        return not self.has_privacy_control and not (
            self.visitor and self.visitor.consent == Visitor.Consent.OFF
        )

    @property
    def asks_consent(self) -> bool:
        """Having an account is agreeing to be remembered."""
        is_undecided = self.visitor is not None and not (self.visitor.consent or self.visitor.user_id)
        return is_undecided and self.is_personalised

    @property
    def address(self) -> str:
        return client_address(self.request)

    def learner(self) -> Visitor | None:
        """The visitor, if this request is to be learned from."""
        return self.start() if self.is_personalised and self.is_person else None

    def start(self) -> Visitor:
        if self.visitor is None:
            key = secrets.token_urlsafe(24)
            if self.request.user.is_authenticated:
                self.visitor, _ = Visitor.objects.get_or_create(
                    user_id=self.request.user.pk, defaults={"key": key}
                )
            else:
                self.visitor, self.needs_cookie = Visitor.objects.create(key=key), True
        return self.visitor

    def leave_cookie(self, response: HttpResponse) -> None:
        """Signed, because an imported log's keys can be guessed. It outlasts the browser only by consent."""
        if self.needs_cookie and self.visitor and not self.visitor.user_id:
            age = REMEMBERED_FOR if self.visitor.consent in LASTING else None
            secure = self.request.is_secure()
            response.set_signed_cookie(
                COOKIE, self.visitor.key, max_age=age, secure=secure, httponly=True, samesite="Lax"
            )


def _guest(request: HttpRequest) -> Visitor | None:
    key = request.get_signed_cookie(COOKIE, None)
    # Every page runs this, and the ORM takes longer to write the query than the database to answer it.
    found = Visitor.objects.raw("SELECT * FROM etourism_visitor WHERE key = %s AND user_id IS NULL", [key])
    for guest in found if key else ():
        if guest.consent in LASTING or timezone.now() - guest.created_at < LONGEST_VISIT:
            return guest
    return None


@lru_cache(maxsize=4096)
def _is_crawler(user_agent: str) -> bool:
    return bool(CrawlerDetect().isCrawler(user_agent))


@receiver(user_logged_in)
def _take_guest_into_account(request: HttpRequest, user: User, **signal: Any) -> None:
    with transaction.atomic():
        if guest := _guest(request):
            join_account(guest, user)
