"""A traveller's say over what is learned about them, and for how long."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from etourism.bookings.models import Booking
from etourism.catalogue.models import SiteSettings
from etourism.visitors.consent import may_learn, strictest
from etourism.visitors.models import Click, FailedSearch, ServedList, Visitor
from etourism.visitors.recording import MOST_KEPT, changing
from waypost.accounts.models import User
from waypost.core.tokens import new_token

LONGEST_VISIT = timedelta(hours=12)
"""Browsers restore session cookies, so the server ends a visit too."""
LISTS_KEPT = timedelta(days=90)
CLICKS_KEPT = timedelta(days=730)
"""From when a click was stored, so that an imported log of any age gets its full time."""


@transaction.atomic
def set_consent(visitor: Visitor, consent: str) -> None:
    """Only those who agree to be remembered join the trial, so a first visit is always personalised."""
    with changing(visitor):
        visitor.consent = consent
        is_brief = consent == Visitor.Consent.THIS_VISIT
        visitor.visit_ends_at = timezone.now() + LONGEST_VISIT if is_brief else None
        if consent != Visitor.Consent.AGREED:
            visitor.is_control = None
        elif visitor.is_control is None:
            visitor.is_control = _draws_control(visitor)
    if not may_learn(consent):
        forget(visitor)


def _draws_control(visitor: Visitor) -> bool | None:
    """Every so-manyth visitor by number: unrelated to taste, and the same if they agree again."""
    percent = SiteSettings.current().control_percent
    return visitor.pk * percent % 100 < percent if percent else None


def set_profile(visitor: Visitor, age: int | None, gender: str) -> None:
    with changing(visitor):
        if may_learn(visitor.consent):
            visitor.age, visitor.gender = age, gender


def reset(visitor: Visitor) -> None:
    """Forget what was learned. The wish list stays."""
    with changing(visitor):
        Click.log.filter(visitor=visitor).delete()
        visitor.served_lists.all().delete()
        visitor.failed_searches.all().delete()
        visitor.bookings.update(
            source="", placement="", position=None, is_control=None, is_learned_from=False
        )
        visitor.recently_seen, visitor.dismissed, visitor.source = [], [], ""


def forget(visitor: Visitor) -> None:
    """Keep only what they asked us to keep."""
    with changing(visitor):
        dismissed = visitor.dismissed
        reset(visitor)
        visitor.age, visitor.gender, visitor.dismissed = None, "", dismissed


@transaction.atomic
def end_visit(visitor: Visitor) -> None:
    """For "this visit only". A guest goes altogether; an account keeps its wish list and requests."""
    forget(visitor)
    if visitor.user_id:
        with changing(visitor):
            visitor.visit_ends_at = None
    else:
        visitor.delete()


def end_visits() -> int:
    over = list(Visitor.objects.filter(visit_ends_at__lte=timezone.now()))
    for visitor in over:
        end_visit(visitor)
    return len(over)


def member_for(user: User) -> Visitor:
    return Visitor.objects.get_or_create(user=user, defaults={"key": new_token()})[0]


def join_account(guest: Visitor, user: User) -> None:
    """Move what a guest did into an account. The guest goes, so their cookie is worth nothing after."""
    member = member_for(user)
    with changing(member):
        # Only plain clicks may come twice for one trip.
        twins = Click.log.filter(visitor=member, trip=OuterRef("trip"), kind=OuterRef("kind"))
        Click.log.filter(Exists(twins), visitor=guest).exclude(kind=Click.Kind.CLICK).delete()
        guest.failed_searches.filter(text__in=member.failed_searches.values("text")).delete()
        for model in (Click.log, ServedList.objects, FailedSearch.objects, Booking.objects):
            model.filter(visitor=guest).update(visitor=member)
        for field, most in MOST_KEPT.items():
            setattr(
                member, field, list(dict.fromkeys(getattr(member, field) + getattr(guest, field)))[-most:]
            )
        if strictest(member.consent, guest.consent) != member.consent:
            member.consent, member.is_control = guest.consent, guest.is_control
            member.visit_ends_at = guest.visit_ends_at
        member.age, member.gender = member.age or guest.age, member.gender or guest.gender
        member.source = guest.source or member.source
    guest.delete()
    if not may_learn(member.consent):
        forget(member)


def forget_old_clicks() -> int:
    """Drop the log's old entries of every kind. The next checkpoint sees the gap, and replays the rest."""
    old = Click.log.filter(stored_at__lt=timezone.now() - CLICKS_KEPT)
    dropped = 0
    while batch := dict(old.values_list("pk", "visitor")[:500]):
        with transaction.atomic():
            Visitor.objects.filter(pk__in=batch.values()).update(revision=F("revision") + 1)
            dropped += Click.log.filter(pk__in=batch).delete()[0]
    return dropped


def forget_old_visits() -> int:
    """Drop old lists that nobody clicked, and the guests who left nothing else behind."""
    before = timezone.now() - LISTS_KEPT
    clicked = Click.log.filter(served_list__isnull=False).values("served_list")
    old = ServedList.objects.filter(is_tallied=True, served_at__lt=before).exclude(pk__in=clicked)
    idle = Visitor.objects.filter(created_at__lt=before, user=None, served_lists=None, clicks=None)
    idle = idle.exclude(consent__in=(Visitor.Consent.AGREED, Visitor.Consent.OFF))
    dropped = 0
    for records in (old, idle):
        while batch := list(records.values_list("pk", flat=True)[:500]):
            dropped += records.model.objects.filter(pk__in=batch).delete()[0]
    return dropped


def forget_old_searches() -> int:
    """Typed words may be personal, so they go as the lists do."""
    return FailedSearch.objects.filter(last_at__lt=timezone.now() - LISTS_KEPT).delete()[0]
