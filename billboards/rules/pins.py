"""Pinning a flexible share to an hour."""

from datetime import UTC, datetime

from django.utils import timezone

from billboards.occupancy.models import Flight
from billboards.rules.clock import HOUR
from billboards.rules.days import Day
from billboards.rules.models import Pin
from billboards.rules.reading import read_rules
from waypost.errors import Refusal


def pin(flight: Flight, when: datetime, plays: int | None = None) -> Pin:
    """Keep at least so many plays in the local hour that holds `when`: by default, its even share."""
    face = flight.reservation.face
    if not flight.is_flexible:
        raise Refusal(f"{flight} has a fixed share, so it is in every loop already.")
    local_day = when.astimezone(face.zone).date()
    day = Day(read_rules([face], local_day, local_day)[0], local_day)
    hour = int(when.timestamp() - day.grid.start) // HOUR
    start = datetime.fromtimestamp(day.grid.hour_starts[hour], UTC)
    if start <= timezone.now():
        raise Refusal("That hour has already begun.")
    row = next((row for row, ad in enumerate(day.ads) if ad.flight_id == flight.pk), None)
    if row is None or not day.allowed[row, day.hour == hour].any():
        raise Refusal(f"{flight} may not play then: its dates, windows, a ban or a trigger keep it out.")
    fixed = day.fit(day.share * 0)
    most = min(day.by_hour(day.limits.room(fixed))[row, hour], day.share[row].sum())
    plays = int(day.by_hour(day.share)[row, hour]) if plays is None else plays
    if not 1 <= plays <= most:
        raise Refusal(f"{flight} can have from 1 to {most} plays in that hour.")
    return Pin.objects.update_or_create(flight=flight, hour=start, defaults={"plays": plays})[0]
