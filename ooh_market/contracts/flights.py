"""Where the market meets the occupancy table: each contract line has a flight."""

from collections.abc import Sequence

from django.db import transaction

from billboards.creatives.fit import misfit
from billboards.creatives.models import Creative
from billboards.guarantees.selling import keeping_guarantees
from billboards.inventory.models import Change, Face
from billboards.occupancy.booking import occupy
from billboards.occupancy.models import Flight, Reservation
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.prices import freeze_agreed

OCCUPYING = (Contract.Status.HOLD, Contract.Status.BOOKED)


@transaction.atomic
def save_with_flights(lines: Sequence[ContractLine]) -> None:
    """Save lines of saved contracts, and claim or free their faces as each contract's status says.

    Raises `Unavailable` or `Oversold`, and saves nothing, if any does not fit.
    Rules of selling are the caller's to apply.
    """
    freeze_agreed(lines)
    placed = [line for line in lines if line.flight or line.contract.status in OCCUPYING]
    reservations = [_reservation_for(line) for line in placed]
    with keeping_guarantees(reservations):
        occupy(reservations)
        flights = [_flight_for(line, each) for line, each in zip(placed, reservations, strict=True)]
        Flight.objects.bulk_update(
            [each for each in flights if each.pk], ["owner", "category", "is_flexible"]
        )
        Flight.objects.bulk_create([each for each in flights if not each.pk])
    for line, flight in zip(placed, flights, strict=True):
        line.flight = flight
    for line in lines:
        if line.pk:
            line.save()
    ContractLine.objects.bulk_create([line for line in lines if not line.pk])


def share_artwork(contract: Contract, added: Sequence[ContractLine]) -> None:
    """Put what the contract shows on each of its new faces that it fits, so that none goes dark."""
    live = [Creative.Status.PENDING, Creative.Status.APPROVED]
    creatives = list(Creative.objects.filter(flights__line__contract=contract, status__in=live).distinct())
    for line in added:
        assert line.flight
        line.flight.creatives.set([each for each in creatives if not misfit(each, line.face)])


def label_of(contract: Contract) -> str:
    """What its reservations are called in a clash."""
    return str(contract)[:300]


def _reservation_for(line: ContractLine) -> Reservation:
    contract = line.contract
    reservation = line.flight.reservation if line.flight else Reservation(kind=Reservation.Kind.CONTRACT)
    reservation.face, reservation.label = line.face, label_of(contract)
    reservation.start, reservation.end = line.start, line.end
    reservation.slots, reservation.windows = line.slots, line.windows
    reservation.goal = line.impressions if line.is_guaranteed else None
    if contract.status not in OCCUPYING:
        reservation.state = Reservation.State.RELEASED
        return reservation
    is_hold = contract.status == Contract.Status.HOLD
    reservation.kind = Reservation.Kind.HOLD if is_hold else Reservation.Kind.CONTRACT
    reservation.expires_at = contract.hold_expires_at if is_hold else None
    if reservation.state == Reservation.State.RELEASED:
        reservation.state = Reservation.State.ACTIVE
    return reservation


def _flight_for(line: ContractLine, reservation: Reservation) -> Flight:
    advertiser = line.contract.advertiser
    flight = line.flight or Flight(
        reservation=reservation, campaign=line.contract.campaign_key, counted_from=line.contract.counted_from
    )
    flight.owner, flight.category = advertiser.owner_key, advertiser.industry
    flight.is_flexible = line.is_flexible
    return flight


def update_flights(advertiser: Advertiser) -> None:
    """After its name or industry changed: clashes name it, and bans and separation go by its industry."""
    flights = Flight.objects.filter(owner=advertiser.owner_key)
    # Artwork took the industry when it was sent. A category of its own, given by staff or a file, stays.
    former = set(flights.values_list("category", flat=True))
    Creative.objects.filter(owner=advertiser.owner_key, category__in=former).update(
        category=advertiser.industry
    )
    flights.update(category=advertiser.industry)
    for contract in Contract.objects.filter(advertiser=advertiser).select_related("advertiser"):
        Reservation.objects.filter(flight__line__contract=contract).update(label=label_of(contract))
    Face.objects.filter(pk__in=flights.values("reservation__face")).touch(Change.PLAYOUT)
