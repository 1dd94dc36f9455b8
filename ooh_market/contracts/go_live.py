"""The day from which Waypost bills. Setting it, or moving it back, can make stored lines billable."""

from datetime import date

from django.db import transaction
from django.db.models import F, Q, QuerySet

from billboards.inventory.models import Face
from billboards.occupancy.models import Flight, Reservation
from billboards.occupancy.windows import DAY
from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.models import ContractLine
from waypost.core.batches import batched
from waypost.core.models import Installation


def made_billable(day: date | None) -> QuerySet[ContractLine]:
    """The lines with days that are not billed now, and would be with that go-live date."""
    now = Installation.current().go_live
    is_history = Q(flight__history_through__isnull=False, contract__billed_through=None)
    # Imported by a release that left it to the crew to say that an ended poster had been up.
    unposted = Q(
        flight__reservation__state=Reservation.State.HISTORY,
        face__kind=Face.Kind.STATIC,
        flight__came_posted=False,
        flight__posting=None,
        contract__billed_through=None,
        start__gte=now or date.min,
    )
    gaining = unposted if day else Q(pk__in=[])
    if day and not now:
        gaining |= is_history
    if now and (day is None or day < now):
        settled = Q(contract__billed_through__gte=now - DAY) | Q(contract__billed_through__gte=F("end"))
        gaining |= Q(start__lt=now) & ~settled & (Q() if day else ~is_history)
    sold = ContractLine.objects.filter(gaining, flight__reservation__kind=Reservation.Kind.CONTRACT)
    return sold.exclude(priced_by=PricedBy.VOID).exclude(end__lt=day or date.min)


@transaction.atomic
def set_go_live(day: date | None) -> None:
    flights = Flight.objects.filter(pk__in=made_billable(day).values("flight"))
    ended = flights.filter(reservation__state=Reservation.State.HISTORY)
    ids = list(
        ended.filter(reservation__face__kind=Face.Kind.STATIC, came_posted=False).values_list("pk", flat=True)
    )
    flights.update(history_through=None)
    for some in batched(ids):
        Flight.objects.filter(pk__in=some).update(came_posted=True)
    installation = Installation.objects.select_for_update().first() or Installation()
    installation.go_live = day
    installation.save()
