from datetime import datetime, time

from django.db.models import Case, Count, When

from etourism.bookings.models import Booking
from etourism.visitors.models import Click
from waypost.core.models import Installation
from waypost.core.tiles import Bars, Chart, day_names, recent_days


def _clicks_and_requests() -> Bars:
    days, series = recent_days(), {}
    midnights = [datetime.combine(day, time(), Installation.current().zone) for day in days]
    for label, records, field in (
        ("Clicks", Click.objects, "time"),
        ("Bookings and requests", Booking.objects.placed(), "created_at"),
    ):
        # Comparing with each midnight, because SQLite would call Python to find each record's local day.
        since = [When(**{f"{field}__gte": midnight}, then=at) for at, midnight in enumerate(midnights)]
        recent = records.filter(**{f"{field}__gte": midnights[0]}).order_by()
        counts = dict(recent.values_list(Case(*reversed(since))).annotate(total=Count("pk")))
        series[label] = [counts.get(at, 0) for at in range(len(days))]
    return day_names(days), series


TILES = [Chart("Trip clicks and bookings", 200, bars=_clicks_and_requests)]
