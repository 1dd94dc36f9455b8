"""The sold plays that urgent messages took, which are owed.

A spot counts once it is over, for whoever it was sold to by then. A job stores the count every minute, before
later changes to the schedule can alter it, and readers add the spots that have ended since.
"""

from collections import Counter
from collections.abc import Collection
from datetime import date, datetime, timedelta
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from billboards.inventory.models import Face
from billboards.occupancy.models import Flight
from billboards.occupancy.windows import days_between
from billboards.planning.plans import Priority
from billboards.playout.models import OwedPlays, UrgentMessage
from billboards.playout.rundowns import Rundown, read_revisions, rundowns
from billboards.playout.spots import hand_out

LONGEST_SPOT = timedelta(minutes=20)  # the last of a day, which takes the odd seconds


class Debt(NamedTuple):
    message_id: int
    flight_id: int
    day: date


def uncounted_messages() -> QuerySet[UrgentMessage]:
    return UrgentMessage.objects.filter(counted_until__isnull=False)


def displaced(flight_ids: Collection[int]) -> Counter[Debt]:
    """These flights' plays, up to this moment."""
    screens = Face.objects.filter(reservations__flight__in=flight_ids).distinct()
    found = _so_far(uncounted_messages(), OwedPlays.objects.filter(flight__in=flight_ids), screens)
    wanted = set(flight_ids)
    return Counter({debt: plays for debt, plays in found.items() if debt.flight_id in wanted})


def displaced_by(messages: Collection[UrgentMessage]) -> Counter[int]:
    """By message id, up to this moment."""
    ids = [each.pk for each in messages]
    stored, totals = OwedPlays.objects.filter(message__in=ids), Counter[int]()
    for debt, plays in _so_far(uncounted_messages().filter(pk__in=ids), stored, Face.objects.all()).items():
        totals[debt.message_id] += plays
    return totals


def store_displaced() -> None:
    now = timezone.now()
    for message in uncounted_messages().filter(counted_until__lt=now):
        assert message.counted_until
        found = _count(message, list(message.faces.all()), message.counted_until, now)
        until = None if now >= message.end + LONGEST_SPOT else now
        with transaction.atomic():
            # Whoever moves the mark adds the plays, so two workers cannot both add them.
            unmoved = UrgentMessage.objects.filter(pk=message.pk, counted_until=message.counted_until)
            if unmoved.update(counted_until=until) and found:
                for flight_id, day, plays in message.owed.values_list("flight", "day", "plays"):
                    found[Debt(message.pk, flight_id, day)] += plays
                message.owed.all().delete()
                OwedPlays.objects.bulk_create(
                    OwedPlays(**debt._asdict(), plays=plays) for debt, plays in found.items()
                )


def _so_far(
    uncounted: QuerySet[UrgentMessage], stored: QuerySet[OwedPlays], screens: QuerySet[Face]
) -> Counter[Debt]:
    messages, found = list(uncounted), Counter[Debt]()
    marks = {each.pk: each.counted_until for each in messages}
    # Each row comes with its mark, in case the job has just moved both.
    for message_id, flight_id, day, plays, mark in stored.values_list(
        "message", "flight", "day", "plays", "message__counted_until"
    ):
        found[Debt(message_id, flight_id, day)] += plays
        marks[message_id] = mark
    for message in messages:
        if since := marks[message.pk]:
            found += _count(message, list(screens.filter(pk__in=message.faces.all())), since, timezone.now())
    return found


def _count(message: UrgentMessage, faces: list[Face], since: datetime, until: datetime) -> Counter[Debt]:
    """In the spots that ended between those moments."""
    last = min(until, message.end)
    wanted = [
        (revision, day)
        for revision in read_revisions(faces)
        for day in days_between(revision.local_day(since), revision.local_day(last))
    ]
    days = rundowns(wanted)
    # A day is laid out whole, even for a flight that was booked in the course of it.
    newcomers = Flight.objects.filter(reservation__face__in=faces, reservation__created_at__gt=since)
    booked = dict(newcomers.values_list("pk", "reservation__created_at"))
    found = Counter[Debt]()
    for (_, day), rundown in zip(wanted, days, strict=True):
        grid = rundown.grid
        spots = _taken_by(message, rundown, grid.ending(since.timestamp(), until.timestamp()))
        for row, ad in enumerate(rundown.ads):
            own = spots[rundown.spots[spots] == row]
            if ad.flight_id in booked:
                own = own[own >= grid.starting(booked[ad.flight_id].timestamp(), grid.end).start]
            if len(own):
                found[Debt(message.pk, ad.flight_id, day)] = len(own)
    return found


def _taken_by(message: UrgentMessage, rundown: Rundown, span: range) -> np.ndarray:
    """The sold spots that it holds. Catch-up that it displaces was owed already."""
    showings, order = hand_out(rundown, (), span)
    ours = [at for at, each in enumerate(showings) if each and each.message and each.message.id == message.pk]
    spots = span.start + np.flatnonzero(np.isin(order, ours))
    return spots[rundown.priorities[spots] == Priority.SOLD]
