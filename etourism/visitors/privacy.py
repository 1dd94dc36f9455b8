"""A traveller's say over what is known of them."""

import secrets
from datetime import timedelta
from typing import Any

from auditlog.context import disable_auditlog
from auditlog.models import LogEntry
from django.db import transaction
from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from etourism.catalogue.models import SiteSettings, Trip
from etourism.enquiries.models import TripRequest
from etourism.visitors.models import Click, ServedList, Visitor
from etourism.visitors.recording import MOST_KEPT, changing
from waypost.accounts.models import User

EXPORT_FORMAT = 1
LISTS_KEPT = timedelta(days=90)
CLICKS_KEPT = timedelta(days=730)
"""From when a click was stored, so that an imported log of any age gets its full time."""


def set_consent(visitor: Visitor, consent: str) -> None:
    """Only those who agree to be remembered join the trial, so a first visit is always personalised."""
    with changing(visitor):
        visitor.consent = consent
        if consent != Visitor.Consent.AGREED:
            visitor.is_control = None
        elif visitor.is_control is None:
            visitor.is_control = _draws_control(visitor)
    if consent == Visitor.Consent.OFF:
        reset(visitor)


def _draws_control(visitor: Visitor) -> bool | None:
    """Every so-manyth visitor by number: unrelated to taste, and the same if they agree again."""
    percent = SiteSettings.current().control_percent
    return visitor.pk * percent % 100 < percent if percent else None


def set_profile(visitor: Visitor, age: int | None, gender: str) -> None:
    with changing(visitor):
        visitor.age, visitor.gender = age, gender


def reset(visitor: Visitor) -> None:
    """Forget what was learned. The wish list stays."""
    with changing(visitor):
        Click.log.filter(visitor=visitor).delete()
        visitor.served_lists.all().delete()
        visitor.recently_seen, visitor.dismissed, visitor.source = [], [], ""


@transaction.atomic
def erase(visitor: Visitor) -> None:
    """A request for a trip that is still to come keeps its name and address: the operator needs them."""
    requests = TripRequest.objects.filter(visitor=visitor)
    requests.exclude(pk__in=requests.upcoming()).update(name="", email="", message="", reply="")
    visitor.delete()


@transaction.atomic
def erase_account(user: User) -> None:
    """The audit log's entries for the account go too: they hold its address."""
    LogEntry.objects.get_for_object(user).delete()
    with disable_auditlog():
        user.delete()


def export(visitor: Visitor) -> dict[str, Any]:
    def names(trip_ids: list[int]) -> list[str]:
        return [str(trip) for trip in Trip.objects.filter(pk__in=trip_ids)]

    actions = Click.log.filter(visitor=visitor).order_by("time")
    request_fields = "trip__name", "date", "party_size", "name", "email", "message", "status", "reply"
    return {
        "format": EXPORT_FORMAT,
        "account": visitor.user.email if visitor.user else None,
        **{field: getattr(visitor, field) for field in ("created_at", "age", "gender", "consent", "source")},
        "in_control_group": bool(visitor.is_control),
        **{field: names(getattr(visitor, field)) for field in MOST_KEPT},
        "actions": list(actions.values("time", "kind", "trip_id", "trip__name", "position")),
        "lists_shown": list(visitor.served_lists.order_by("pk").values("served_at", "placement", "trip_ids")),
        "requests": list(TripRequest.objects.filter(visitor=visitor).values(*request_fields)),
    }


def join_account(guest: Visitor, user: User) -> None:
    """Move what a guest did into an account. The guest goes, so their cookie is worth nothing after."""
    member, _ = Visitor.objects.get_or_create(user=user, defaults={"key": secrets.token_urlsafe(24)})
    with changing(member):
        # Only plain clicks may come twice for one trip.
        twins = Click.log.filter(visitor=member, trip=OuterRef("trip"), kind=OuterRef("kind"))
        Click.log.filter(Exists(twins), visitor=guest).exclude(kind=Click.Kind.CLICK).delete()
        for model in (Click.log, ServedList.objects, TripRequest.objects):
            model.filter(visitor=guest).update(visitor=member)
        for field, most in MOST_KEPT.items():
            setattr(
                member, field, list(dict.fromkeys(getattr(member, field) + getattr(guest, field)))[-most:]
            )
        if not member.consent:
            member.consent, member.is_control = guest.consent, guest.is_control
        member.age, member.gender = member.age or guest.age, member.gender or guest.gender
        member.source = guest.source or member.source
    guest.delete()
    if member.consent == Visitor.Consent.OFF:
        reset(member)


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
