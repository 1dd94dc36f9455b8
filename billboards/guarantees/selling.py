"""Slots, holds and guarantees draw on the same time. Whatever sells any of them goes through here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.formats import date_format

from billboards.guarantees.models import GuaranteePlan, GuaranteePolicy
from billboards.occupancy.booking import lock_faces
from billboards.occupancy.models import Reservation
from billboards.occupancy.windows import DAY
from waypost.errors import Conflict

FACES_NAMED = 5


class Oversold(Conflict):
    """It names no other buyer, so an advertiser may read it."""


@contextmanager
def keeping_guarantees(changed: Sequence[Reservation]) -> Iterator[None]:
    """Around saving these reservations and their flights. Undoes it, if guarantees would then get less.

    Guarantees are tied to no slot, so a sale stands whenever they can be moved to other hours or screens.
    """
    with transaction.atomic():
        active = [each for each in changed if each.state != Reservation.State.RELEASED]
        # With the faces held, no guarantee can arrive on them unseen.
        lock_faces({each.face_id for each in changed})
        face_ids = {each.face_id for each in active}
        has_goals = any(each.goal is not None for each in active)
        if not (has_goals or Reservation.objects.guaranteed().filter(face__in=face_ids).exists()):
            yield
            return
        from billboards.guarantees.allocation import Shortfall, shortfall
        from billboards.guarantees.book import Book, read_guarantees

        # Sales on two screens may each take the room that one guarantee could have moved to.
        GuaranteePlan.lock()
        trust, now = GuaranteePolicy.current().trust, timezone.now()

        def short() -> Shortfall:
            if not (guarantees := read_guarantees(sharing=face_ids)):
                return Shortfall(0, 0)
            book = Book(guarantees, now)
            return shortfall(book.supply, book.demands(guarantees), trust)

        before = short()
        yield
        if (after := short()).exceeds(before):
            missing = round(after.impressions - before.impressions)
            raise Oversold(_too_many(missing) if has_goals else _promised(active))


def _too_many(missing: int) -> str:
    return (
        f"Those screens cannot promise that much in those days and hours: about {missing:,} impressions "
        "would be missing. Lower the goal, or add days or screens."
    )


def _promised(wanted: list[Reservation]) -> str:
    first, last = min(each.start for each in wanted), max(each.end or date.max for each in wanted)
    in_the_way = Reservation.objects.guaranteed().filter(face__in={each.face_id for each in wanted})
    ends = dict(in_the_way.overlapping(first, last).values_list("face__code").annotate(Max("end")))
    codes = ", ".join(sorted(ends)[:FACES_NAMED]) + (" and others" if len(ends) > FACES_NAMED else "")
    later = f"start on {date_format(max(ends.values(), default=first) + DAY)} or later"
    return (
        f"The time that is left on {codes} is promised to impression campaigns, which cannot be moved. "
        f"Take fewer slots or hours, or {later}."
    )
