"""Who is on a departure, and the link by which its guide sees that."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from etourism.bookings.models import ZERO, Booking
from etourism.catalogue.models import Departure
from waypost.core.tokens import new_token

LINK_OUTLASTS = timedelta(days=2)


@dataclass(frozen=True)
class Manifest:
    departure: Departure
    parties: list[Booking]

    @property
    def travellers(self) -> int:
        return sum(party.party_size for party in self.parties)

    @property
    def checked_in(self) -> int:
        return sum(party.party_size for party in self.parties if party.checked_in_at)

    @property
    def balance(self) -> Decimal:
        return sum((party.balance for party in self.parties), ZERO)

    @property
    def is_open(self) -> bool:
        """For check-in."""
        return self.departure.date <= self.departure.trip.today()


def manifest_of(departure: Departure) -> Manifest:
    parties = departure.bookings.confirmed()
    return Manifest(departure, sorted(parties, key=lambda party: party.name.casefold()))


def renew_guide_link(departure: Departure) -> None:
    """The link before it stops working."""
    departure.guide_token = new_token()
    departure.save(update_fields=["guide_token"])


def link_ends_on(departure: Departure) -> date:
    return departure.date + (departure.trip.duration or timedelta()) + LINK_OUTLASTS


def departure_of_guide(token: str) -> Departure | None:
    """The link shows people's needs and addresses, so it ends soon after the trip."""
    found = Departure.objects.select_related("trip").filter(guide_token=token).first() if token else None
    return found if found and found.trip.today() <= link_ends_on(found) else None
