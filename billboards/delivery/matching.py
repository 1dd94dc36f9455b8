"""A log may be imported before the contract that it belongs to. Its plays find their flight afterwards."""

from datetime import date

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from billboards.delivery.models import DailyDelivery, Play, day_start
from billboards.delivery.reports import FlightsOfFace
from billboards.delivery.retention import lock_face
from billboards.occupancy.models import Flight, Reservation
from billboards.occupancy.windows import DAY


def matchable() -> QuerySet[DailyDelivery]:
    flights = Flight.objects.filter(
        Q(reservation__end=None) | Q(reservation__end__gte=OuterRef("day")),
        owner=OuterRef("creative__owner"),
        reservation__face=OuterRef("face"),
        reservation__kind=Reservation.Kind.CONTRACT,
        reservation__start__lte=OuterRef("day"),
    )
    unmatched = DailyDelivery.objects.filter(flight=None, creative__is_house=False)
    return unmatched.exclude(creative__owner="").filter(Exists(flights))


def match_plays() -> int:
    return sum(_match(*row) for row in list(matchable().values_list("face", "day", "creative")))


@transaction.atomic
def _match(face_id: int, day: date, creative_id: int) -> int:
    lock_face(face_id)
    alike = DailyDelivery.objects.filter(face=face_id, day=day, creative=creative_id)
    row = alike.filter(flight=None).first()
    if row is None or not (flights := FlightsOfFace(row.face).candidates(row.creative, day)):
        return 0
    matched, zone = row.plays, row.face.zone
    if other := alike.filter(flight=flights[0].pk).first():
        if other.summed_plays:
            row.add_summed(other.summed_plays, other.summed_seconds)
            other.drop_summed()
        row.add(other.hourly_plays, other.seconds)
        row.last_start = max(row.last_start, other.last_start)
        other.delete()
    row.flight_id = flights[0].pk
    row.save()
    that_day = Q(start__gte=day_start(day, zone), start__lt=day_start(day + DAY, zone))
    Play.objects.filter(that_day, face=face_id, creative=creative_id, flight=None).update(
        flight=row.flight_id
    )
    return matched
