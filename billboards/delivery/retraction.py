"""Taking back a play that its player first reported and then turned out not to have finished."""

from datetime import datetime, timedelta

from django.db import transaction

from billboards.delivery.models import Play, day_start
from billboards.delivery.retention import lock_face
from billboards.delivery.sums import roll_up_sums
from billboards.inventory.models import Face


@transaction.atomic
def retract_play(face: Face, creative_id: int, start: datetime) -> None:
    lock_face(face.pk)
    start -= timedelta(microseconds=start.microsecond % 1000)
    play = Play.objects.filter(face=face, start=start, creative=creative_id).first()
    if play is None:
        return
    day = start.astimezone(face.zone).date()
    midnight = day_start(day, face.zone)
    total = face.deliveries.get(day=day, creative=creative_id, flight=play.flight_id)
    total.plays -= 1
    total.seconds = round(total.seconds - play.seconds, 3)
    total.hourly_plays[(start - midnight) // timedelta(hours=1)] -= 1
    play.delete()
    if total.plays:
        total.save()
    else:
        total.delete()
    roll_up_sums(face, start, start, {creative_id})
