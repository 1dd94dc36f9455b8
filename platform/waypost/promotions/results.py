"""Plays, scans and sales by screen and trip. They never enter the audience that advertisers pay for."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import F, Sum

from billboards.delivery.models import DailyDelivery
from etourism.bookings.models import Booking, sales
from waypost.promotions.models import Promotion, source_of


@dataclass(frozen=True)
class Result:
    plays: int
    scans: int
    requests: int = 0
    bookings: int = 0
    revenue: Decimal = Decimal(0)

    @property
    def scans_a_thousand(self) -> float | None:
        return 1000 * self.scans / self.plays if self.plays else None


def results() -> dict[tuple[int, int], Result]:
    """By face id and trip id. A booking counts for its own trip's code, if its visitor scanned one."""
    delivered = DailyDelivery.objects.filter(creative__promotion__face=F("face"))
    by_pair = delivered.values_list("face", "creative__promotion__trip").annotate(total=Sum("plays"))
    plays = {(face, trip): total for face, trip, total in by_pair}
    scanned = Booking.objects.placed().filter(source__startswith="screen:").order_by()
    by_source = scanned.values_list("source", "trip").annotate(**sales())
    sold = {(source, trip): figures for source, trip, *figures in by_source}
    return {
        (face, trip): Result(plays.get((face, trip), 0), scans, *sold.get((source_of(face, trip), trip), ()))
        for face, trip, scans in Promotion.objects.values_list("face", "trip").annotate(total=Sum("scans"))
    }


def revenue_by_screen() -> dict[int, Decimal]:
    """By face id. It counts every trip that a screen's visitors booked, not only the one scanned."""
    scanned = Booking.objects.filter(source__startswith="screen:").order_by()
    by_face: dict[int, Decimal] = defaultdict(Decimal)
    for source, revenue in scanned.values_list("source").annotate(revenue=sales()["revenue"]):
        by_face[int(source.split(":")[1])] += revenue
    return by_face
