"""Two crews that share the city, a poster that could not go up, and a bulletin whose lights are out."""

from billboards.crews import orders
from billboards.crews.models import Crew, Outage, WorkOrder
from billboards.inventory.models import Face
from billboards.occupancy.models import Flight
from billboards.occupancy.windows import DAY
from ooh_market.outages.credits import draft_credits
from waypost.demo.context import Demo

ORDER = 96


def seed_history(demo: Demo) -> None:
    areas = [area for area, _ in Face.objects.area_choices()]
    Crew.objects.bulk_create([Crew(name="Van 1", areas=areas[::2]), Crew(name="Van 2", areas=areas[1::2])])
    orders.follow_bookings()
    if order := WorkOrder.objects.filter(kind=WorkOrder.Kind.POSTING).order_by("due").first():
        orders.report_work(order, demo.today, by=str(order.crew), reason="access", note="The gate is locked.")
    lit = Flight.objects.on_air(demo.today, demo.today).filter(reservation__face__code__startswith="BUL")
    if flight := lit.filter(posting__isnull=False).order_by("reservation__start").first():
        orders.save_outage(
            Outage(face=flight.reservation.face, what="Lights out", first=demo.today - 4 * DAY)
        )
    draft_credits()
