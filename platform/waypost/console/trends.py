"""The home page's charts."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

from dateutil.relativedelta import relativedelta
from django.db.models import Case, Count, Sum, When

from billboards.delivery.models import DailyDelivery, day_start
from billboards.inventory.models import Face
from billboards.occupancy.availability import free_slots
from billboards.occupancy.windows import days_between
from etourism.enquiries.models import TripRequest
from etourism.visitors.models import Click
from ooh_market.billing.models import Invoice
from waypost.core.models import Installation
from waypost.ledger.balances import by_month
from waypost.ledger.models import REVENUE, Account

Chart = dict[str, Any]
WEEKS_AHEAD, DAYS_BACK = 12, 28


def charts(installation: Installation) -> dict[str, Chart]:
    """By title. One with nothing to show is left out."""
    today, drawn = installation.today(), {}
    days = list(days_between(today - timedelta(days=DAYS_BACK - 1), today))
    if installation.has_media:
        drawn["Occupancy in the coming weeks (% of slots)"] = _occupancy(today)
        drawn[f"Revenue by month, before tax ({installation.currency})"] = _revenue(today)
        drawn["Plays delivered for contracts"] = _delivery(days)
    if installation.has_trips:
        drawn["Trip clicks and requests"] = _trips(days, installation)
    return {
        title: chart for title, chart in drawn.items() if any(any(each["data"]) for each in chart["datasets"])
    }


def _bars(labels: Iterable[str], series: dict[str, list[float]]) -> Chart:
    datasets = [{"label": label, "data": values} for label, values in series.items()]
    return {"type": "bar", "labels": list(labels), "datasets": datasets}


def _day_names(days: Iterable[date]) -> list[str]:
    return [f"{day.day} {day:%b}" for day in days]


def _occupancy(today: date) -> Chart:
    faces = list(Face.objects.filter(is_for_sale=True).only("kind", "slots", "daypart_starts"))
    free = free_slots(faces, today, today + timedelta(weeks=WEEKS_AHEAD, days=-1))
    series = {}
    for label, is_digital in (("Static", False), ("Digital", True)):
        rows = [row for row, face in enumerate(faces) if face.is_digital == is_digital]
        if slots := sum(faces[row].slots for row in rows):
            free_by_week = free[rows].sum(axis=0).reshape(WEEKS_AHEAD, 7).mean(axis=1)
            series[label] = (100 - 100 * free_by_week / slots).round(1).tolist()
    return _bars(_day_names(today + timedelta(weeks=week) for week in range(WEEKS_AHEAD)), series)


def _revenue(today: date) -> Chart:
    months = [today.replace(day=1) + relativedelta(months=offset) for offset in range(-11, 1)]
    earned = by_month(REVENUE, months[0])
    invoiced = by_month([Account.RECEIVABLE, Account.TAX], months[0], source=Invoice)
    series = {
        "Earned": [float(-earned[month]) for month in months],
        "Invoiced": [float(invoiced[month]) for month in months],
    }
    return _bars((f"{month:%b %Y}" for month in months), series)


def _delivery(days: list[date]) -> Chart:
    sold = DailyDelivery.objects.filter(day__gte=days[0], flight__isnull=False).order_by()
    plays = dict(sold.values_list("day").annotate(total=Sum("plays")))
    return _bars(_day_names(days), {"Plays": [plays.get(day, 0) for day in days]})


def _trips(days: list[date], installation: Installation) -> Chart:
    midnights, series = [day_start(day, installation.zone) for day in days], {}
    for label, records, field in (
        ("Clicks", Click.objects, "time"),
        ("Requests", TripRequest.objects, "created_at"),
    ):
        # Comparing with each midnight, because SQLite would call Python to find each record's local day.
        since = [When(**{f"{field}__gte": midnight}, then=at) for at, midnight in enumerate(midnights)]
        recent = records.filter(**{f"{field}__gte": midnights[0]}).order_by()
        counts = dict(recent.values_list(Case(*reversed(since))).annotate(total=Count("pk")))
        series[label] = [counts.get(at, 0) for at in range(len(days))]
    return _bars(_day_names(days), series)
