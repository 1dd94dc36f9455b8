"""Records when flights wait for their triggers, so that delivery promises them nothing for that time."""

from collections.abc import Sequence
from datetime import datetime

from billboards.delivery.models import TriggerWait
from billboards.occupancy.spans import merged, within
from billboards.rules.days import Day


def record_waits(days: Sequence[Day], now: datetime) -> None:
    """Only the time to come is rewritten: a later forecast or trigger does not change what was promised."""
    rows = TriggerWait.objects.filter(
        flight__in={ad.flight_id for day in days for ad in day.ads}, day__in={day.date for day in days}
    )
    stored = {(row.flight_id, row.day): row.spans for row in rows}
    moment, changed = int(now.timestamp()), []
    for day in days:
        past, coming = [(day.grid.start, moment)], [(moment, day.grid.end)]
        for ad in day.ads:
            before = merged(stored.get((ad.flight_id, day.date), []))
            spans = merged(within(before, past) + within(day.waits(ad), coming))
            if spans != before:
                changed.append(TriggerWait(flight_id=ad.flight_id, day=day.date, spans=spans))
    TriggerWait.objects.bulk_create(
        changed, update_conflicts=True, unique_fields=["flight", "day"], update_fields=["spans"]
    )
