"""Plays, scans and requests by screen and trip. They never enter the audience that advertisers pay for."""

from dataclasses import dataclass

from django.db.models import Count, F, Sum

from billboards.delivery.models import DailyDelivery
from etourism.bookings.models import Booking
from waypost.promotions.models import Promotion, source_of


@dataclass(frozen=True)
class Result:
    plays: int
    scans: int
    requests: int

    @property
    def scans_a_thousand(self) -> float | None:
        return 1000 * self.scans / self.plays if self.plays else None


def results() -> dict[tuple[int, int], Result]:
    """By face id and trip id. A request counts for its own trip's code, if its visitor scanned one."""
    delivered = DailyDelivery.objects.filter(creative__promotion__face=F("face"))
    by_pair = delivered.values_list("face", "creative__promotion__trip").annotate(total=Sum("plays"))
    plays = {(face, trip): total for face, trip, total in by_pair}
    scanned = Booking.objects.filter(source__startswith="screen:").order_by()
    requests = {
        (source, trip): total
        for source, trip, total in scanned.values_list("source", "trip").annotate(total=Count("pk"))
    }
    return {
        (face, trip): Result(
            plays.get((face, trip), 0), scans, requests.get((source_of(face, trip), trip), 0)
        )
        for face, trip, scans in Promotion.objects.values_list("face", "trip").annotate(total=Sum("scans"))
    }
