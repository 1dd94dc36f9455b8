"""Taking a face off the market for repairs."""

from datetime import date

from billboards.inventory.models import Face
from billboards.occupancy.booking import DAY, occupy
from billboards.occupancy.models import Reservation
from waypost.errors import Refusal


def block(face: Face, first: date, last: date | None, reason: str) -> Reservation:
    """Claim the whole face. Raises `Unavailable`, which names the holders, if any of it is sold."""
    if last and last < face.today():
        raise Refusal("Those days are over.")
    reservation = Reservation(
        face=face,
        kind=Reservation.Kind.MAINTENANCE,
        label=f"Maintenance: {reason}"[:300],
        start=first,
        end=last,
        slots=face.slots,
    )
    occupy([reservation])
    return reservation


def lift(reservation: Reservation) -> None:
    """Free the face from today. The days that it was down stay on record."""
    if reservation.kind != Reservation.Kind.MAINTENANCE:
        raise Refusal(f"{reservation} is not maintenance. Change it on its contract’s page.")
    yesterday = reservation.face.today() - DAY
    if reservation.start > yesterday:
        reservation.state = Reservation.State.RELEASED
    else:
        reservation.end = min(reservation.end or yesterday, yesterday)
    occupy([reservation])
