"""The rules for adding or changing a face, which the admin and imports share."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Max, Q

from billboards.creatives.fit import cannot_play
from billboards.creatives.models import Creative
from billboards.inventory.models import ROADSIDE_DWELL_SECONDS, Face
from billboards.inventory.venues import venue_names
from billboards.occupancy.availability import Calendar
from billboards.occupancy.models import Claim, Reservation
from waypost.core.models import Installation
from waypost.core.time_zones import zone_name_at

DEFAULT_LOOP_SLOTS = 6
DECIDE_WHAT_PLAYS = ("kind", "venue_type", "spot_seconds", "allows_motion")
FIXED_WHILE_SOLD = ("kind", "timezone", "daypart_starts")


def zone_at(latitude: float | None, longitude: float | None) -> str:
    """The time zone there, or the installation's for a face that is not mapped."""
    return zone_name_at(latitude, longitude) or Installation.current().timezone


def slots_for(face: Face, kind: str) -> int:
    """The slots that a face has if it is, or becomes, of that kind and nobody says how many."""
    if kind == Face.Kind.STATIC:
        return 1
    return face.slots if face.is_digital else DEFAULT_LOOP_SLOTS


def check_change(face: Face, values: Mapping[str, Any]) -> None:
    """Refuse values that do not suit the face as it is stored, or would break what is sold on it.

    Call it in the transaction that saves them: it locks the face, as a booking does.
    """
    slots = values.get("slots", face.slots)
    if values.get("kind", face.kind) == Face.Kind.STATIC and slots != 1:
        raise ValidationError({"slots": "A static face has one slot. Make it digital to give it a loop."})
    changed = Face(**{name: values.get(name, getattr(face, name)) for name in DECIDE_WHAT_PLAYS})
    if changed.venue_type not in (None, face.venue_type, *venue_names()):
        raise ValidationError({"venue_type": f"{changed.venue_type} is not an OpenOOH 1.1 venue type."})
    if changed.is_digital and changed.is_roadside and changed.spot_seconds < ROADSIDE_DWELL_SECONDS:
        raise ValidationError({"spot_seconds": f"A roadside spot lasts at least {ROADSIDE_DWELL_SECONDS} s."})
    _check_videos(face, changed)
    fixed = [
        name for name in FIXED_WHILE_SOLD if values.get(name, getattr(face, name)) != getattr(face, name)
    ]
    if face.pk is None or not (fixed or slots != face.slots):
        return
    Face.objects.select_for_update(no_key=True).get(pk=face.pk)
    today = face.today()
    sold = Reservation.objects.blocking().filter(Q(end=None) | Q(end__gte=today), face=face)
    if not (holder := sold.order_by("start").first()):
        return
    if fixed:
        raise ValidationError({fixed[0]: f"This cannot change while {holder} has {face.code}."})
    # A longer loop would give each advertiser a smaller share than was sold.
    if slots > face.slots:
        raise ValidationError({"slots": f"More slots would thin out the plays sold to {holder}."})
    claims = Claim.objects.filter(face=face, reservation__in=sold, day__gte=today)
    if (highest := claims.aggregate(slot=Max("slot"))["slot"] or 0) >= slots:
        raise ValidationError(
            {"slots": f"Slot {highest + 1} of {face.code} is sold, so the loop needs as many."}
        )
    # What is sold until further notice is claimed only as far as the face's last booking needed.
    if not Calendar([face], today).fits(face, today, None, face.slots - slots):
        raise ValidationError({"slots": f"On some days more than {slots} of {face.code}’s slots are sold."})


def _check_videos(face: Face, changed: Face) -> None:
    """Advertisers' videos that could play before the change must still be able to."""
    altered = [name for name in DECIDE_WHAT_PLAYS if getattr(changed, name) != getattr(face, name)]
    if face.pk is None or not altered or not changed.is_digital:
        return
    sold = Reservation.objects.blocking().filter(face=face).overlapping(face.today(), date.max)
    videos = Creative.objects.filter(
        flights__reservation__in=sold,
        content_type__startswith="video/",
        status__in=(Creative.Status.APPROVED, Creative.Status.PENDING),
    )
    for video in videos:
        if not cannot_play(video, face) and (fault := cannot_play(video, changed)):
            raise ValidationError(
                {altered[-1]: f"“{video}” is booked on {face.code}: {fault}. Withdraw it first."}
            )
