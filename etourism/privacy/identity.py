"""Who is asking for a page, and whether they may be learned from."""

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

from etourism.privacy import choices
from etourism.visitors.consent import Consent, may_learn, strictest
from etourism.visitors.models import Visitor
from waypost.accounts.models import User
from waypost.core.limits import client_address
from waypost.core.tokens import new_token

COOKIE = "visitor"
OFF_COOKIE = "personalisation"
"""It names nobody, so Off outlasts signing out and deleting one's data."""
REMEMBERED_FOR = timedelta(days=365)
LASTING = (Consent.AGREED, Consent.OFF)


@dataclass
class Visit:
    request: HttpRequest
    visitor: Visitor | None
    browser_choice: str
    """Off, if that is what this browser last chose."""
    needs_cookie: bool = False

    @classmethod
    def of(cls, request: HttpRequest) -> "Visit":
        visitor = _member(request.user) if request.user.is_authenticated else _guest(request)
        return cls(request, visitor, _browser_choice(request))

    @property
    def consent(self) -> str:
        """The choice that holds for this request."""
        signalled = Consent.OFF if self.has_privacy_control else Consent.UNASKED
        return strictest(signalled, self.browser_choice, self.visitor.consent if self.visitor else "")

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
        return may_learn(self.consent)

    @property
    def asks_consent(self) -> bool:
        """Having an account is agreeing to be remembered."""
        is_undecided = self.visitor is not None and not (self.visitor.consent or self.visitor.user_id)
        return is_undecided and self.is_personalised

    @property
    def address(self) -> str:
        return client_address(self.request)

    def learner(self) -> Visitor | None:
        """The visitor, if this request is to be learned from. Nothing else gives one to learn from."""
        return self.start() if self.is_personalised and self.is_person else None

    def start(self) -> Visitor:
        """The visitor, for keeping what they ask us to keep."""
        if self.visitor is None:
            if self.request.user.is_authenticated:
                self.visitor = choices.member_for(self.request.user)
            else:
                key = new_token()
                self.visitor = Visitor.objects.create(key=key, consent=self.browser_choice)
                self.needs_cookie = True
        return self.visitor

    def choose(self, consent: str) -> None:
        """A stranger who chooses Off gets a cookie, and no record."""
        if may_learn(consent) or self.visitor or self.request.user.is_authenticated:
            choices.set_consent(self.start(), consent)
        self.browser_choice = Consent.UNASKED if may_learn(consent) else Consent.OFF
        self.needs_cookie = True

    def leave_cookies(self, response: HttpResponse) -> None:
        """The key is signed, because an imported log's can be guessed. It outlasts the browser by consent."""
        terms: dict[str, Any] = {"secure": self.request.is_secure(), "httponly": True, "samesite": "Lax"}
        if self.needs_cookie and self.visitor and self.visitor.pk and not self.visitor.user_id:
            age = REMEMBERED_FOR if self.visitor.consent in LASTING else None
            response.set_signed_cookie(COOKIE, self.visitor.key, max_age=age, **terms)
        if self.browser_choice:
            response.set_cookie(OFF_COOKIE, Consent.OFF.value, max_age=REMEMBERED_FOR, **terms)
        elif OFF_COOKIE in self.request.COOKIES:
            response.delete_cookie(OFF_COOKIE)


def _browser_choice(request: HttpRequest) -> str:
    return Consent.OFF if request.COOKIES.get(OFF_COOKIE) == Consent.OFF else Consent.UNASKED


def _guest(request: HttpRequest) -> Visitor | None:
    key = request.get_signed_cookie(COOKIE, None)
    # Every page runs this, and the ORM takes longer to write the query than the database to answer it.
    found = Visitor.objects.raw("SELECT * FROM etourism_visitor WHERE key = %s AND user_id IS NULL", [key])
    for guest in found if key else ():
        ends_at = guest.visit_ends_at or guest.created_at + choices.LONGEST_VISIT
        if guest.consent in LASTING or timezone.now() < ends_at:
            return guest
    return None


def _member(user: User) -> Visitor | None:
    member = Visitor.objects.filter(user=user.pk).first()
    is_brief = member and member.consent == Consent.THIS_VISIT
    if member and is_brief and not (member.visit_ends_at and timezone.now() < member.visit_ends_at):
        choices.end_visit(member)
        choices.set_consent(member, Consent.THIS_VISIT)  # and the next begins
    return member


@lru_cache(maxsize=4096)
def _is_crawler(user_agent: str) -> bool:
    return bool(CrawlerDetect().isCrawler(user_agent))


@receiver(user_logged_in)
def _take_guest_into_account(request: HttpRequest, user: User, **signal: Any) -> None:
    with transaction.atomic():
        if guest := _guest(request):
            choices.join_account(guest, user)
        if not may_learn(_browser_choice(request)):
            choices.set_consent(choices.member_for(user), Consent.OFF)
