"""A month of departures, with how full each is."""

from calendar import Calendar
from dataclasses import dataclass, field
from datetime import date

from django.db.models import Count, F, QuerySet, Sum, Window
from django.db.models.functions import RowNumber

from etourism.bookings.models import Booking
from etourism.bookings.seats import seats_taken_of_each
from etourism.catalogue.models import Departure, Trip

SHOWN_A_DAY = 4


@dataclass
class Day:
    date: date
    count: int = 0
    travellers: int = 0
    departures: list[Departure] = field(default_factory=list)
    """The fullest few, each with `taken`."""

    @property
    def others(self) -> int:
        return self.count - len(self.departures)


def month_of(month: date, trip: Trip | None = None) -> list[list[Day]]:
    """Whole weeks, from Monday."""
    weeks = Calendar().monthdatescalendar(month.year, month.month)
    days = {day: Day(day) for week in weeks for day in week}
    within = {"date__range": (min(days), max(days))} | ({"trip": trip} if trip else {})
    departures: QuerySet[Departure] = Departure.objects.filter(**within).order_by()
    for day, count in departures.values_list("date").annotate(Count("pk")):
        days[day].count = count
    held = Booking.objects.holding_seats().filter(**within).order_by()
    for day, travellers in held.values_list("date").annotate(Sum("party_size")):
        days[day].travellers = travellers
    rank = Window(
        RowNumber(), partition_by="date", order_by=[seats_taken_of_each().desc(), F("start_time"), "pk"]
    )
    shown = departures.annotate(rank=rank).filter(rank__lte=SHOWN_A_DAY).values_list("pk", flat=True)
    chosen = Departure.objects.filter(pk__in=list(shown)).select_related("trip")
    for departure in chosen.annotate(taken=seats_taken_of_each()):
        days[departure.date].departures.append(departure)
    return [[days[day] for day in week] for week in weeks]
