"""Whether flights on screens are keeping up with their promise, and how they catch up."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import F, IntegerField, OuterRef, Subquery, prefetch_related_objects
from django.db.models.functions import Cast

from billboards.delivery.models import DailyDelivery, DeliveryPolicy, SoldFace
from billboards.delivery.promise import Promise, first_counted_days, last_day_on_air, promises_of
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight
from billboards.occupancy.windows import DAY, days_between


@dataclass(frozen=True)
class Pace:
    """A flight's plays up to the end of yesterday."""

    flight: Flight
    promise: Promise
    delivered: int
    due: int
    """Promised for the time that the screen has reported on."""
    unreported: int
    """Promised for the time since its last report. Missing logs are not missed plays."""

    @property
    def behind(self) -> int:
        return max(self.due - self.delivered, 0)

    @property
    def percent(self) -> float | None:
        return 100 * self.delivered / self.due if self.due else None

    def is_under(self, percent: int) -> bool:
        return self.percent is not None and self.percent < percent


def paces(flights: Iterable[Flight]) -> dict[int, Pace]:
    """By flight id, for those that are on screens."""
    flights = list(flights)
    prefetch_related_objects(flights, "reservation__face")
    promises = promises_of(flights)
    flights = [flight for flight in flights if promises[flight.pk].is_digital]
    if not flights:
        return {}
    firsts = first_counted_days(flights)
    reported = reported_until([flight.reservation.face_id for flight in flights])
    yesterdays = {flight.pk: flight.reservation.face.today() - DAY for flight in flights}
    delivered = dict.fromkeys(firsts, 0)
    for pk, day, plays in DailyDelivery.objects.filter(flight__in=list(firsts)).values_list(
        "flight", "day", "plays"
    ):
        if pk and firsts[pk] <= day <= yesterdays[pk]:
            delivered[pk] += plays
    found = {}
    for flight in flights:
        promise, days = promises[flight.pk], (firsts[flight.pk], yesterdays[flight.pk])
        until = reported.get(flight.reservation.face_id)
        due = promise.between(*days, until) if until else 0
        found[flight.pk] = Pace(flight, promise, delivered[flight.pk], due, promise.between(*days) - due)
    return found


def reported_until(face_ids: Sequence[int]) -> dict[int, datetime]:
    """When the loop of each face's latest play ended. Logs come in order, so earlier gaps are real."""
    latest = DailyDelivery.objects.filter(face=OuterRef("pk")).order_by("-day", "-last_start")
    loop = Cast("slots", IntegerField()) * F("spot_seconds")  # the longest overflows a small integer
    # That play may have been in a longer loop than the screen has now.
    sold = SoldFace.objects.filter(flight__reservation__face=OuterRef("pk")).annotate(loop=loop)
    faces = Face.objects.filter(pk__in=set(face_ids)).annotate(
        latest=Subquery(latest.values("last_start")[:1]),
        loop=loop,
        sold_loop=Subquery(sold.order_by("-loop").values("loop")[:1]),
    )
    return {
        pk: start + timedelta(seconds=max(seconds, sold_seconds or 0))
        for pk, start, seconds, sold_seconds in faces.values_list("pk", "latest", "loop", "sold_loop")
        if start
    }


def extra_plays(flight_paces: Iterable[Pace], day: date) -> dict[int, int]:
    """Extra plays on that local day, by flight id, for those that are behind and still on air.

    A flight takes the cap each day from today until it is level, so days planned ahead owe no play twice.
    """
    behind = [pace for pace in flight_paces if pace.behind]
    percent = DeliveryPolicy.current().catch_up_percent if behind else 0
    extras = {}
    for pace in behind:
        reservation = pace.flight.reservation
        today = reservation.face.today()
        if today <= day <= last_day_on_air(reservation):
            *earlier, cap = (pace.promise.on(each) * percent // 100 for each in days_between(today, day))
            if (extra := min(cap, pace.behind - sum(earlier))) > 0:
                extras[pace.flight.pk] = extra
    return extras
