"""What staff should see before they accept a plan or hold: leases that end, and rules that cost it plays."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from django.db.models import Q

from billboards.inventory.models import Face
from billboards.occupancy.models import Flight, Reservation
from billboards.rules.limits import room_for_competitors
from billboards.rules.models import CategoryBan, SeparationWaiver, category_key
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.sites.restrictions import warnings


class Share(NamedTuple):
    owner: str
    first: date
    last: date
    slots: int


def cautions(contract: Contract, lines: Sequence[ContractLine]) -> list[str]:
    if contract.status in (Contract.Status.CANCELLED, Contract.Status.DECLINED):
        return []
    return warnings(contract.advertiser.industry, lines) + _lost_plays(contract, lines)


def _lost_plays(contract: Contract, lines: Sequence[ContractLine]) -> list[str]:
    industry = contract.advertiser.industry
    ours: dict[Face, list[Share]] = defaultdict(list)
    for line in lines:
        first, last = max(line.start, line.face.today()), line.end or date.max
        if line.face.is_digital and not line.is_guaranteed and first <= last:
            ours[line.face].append(Share(contract.advertiser.owner_key, first, last, line.slots))
    if not (industry and ours):
        return []
    here = Q(face=None) | Q(face__in=ours)
    bans = [each for each in CategoryBan.objects.filter(here) if each.covers(industry)]
    waived = {each.face_id for each in SeparationWaiver.objects.filter(here) if each.covers(industry)}
    others = _shares_of_industry(contract, list(ours))
    found = []
    for face, shares in ours.items():
        found += [
            f"{face.code} has the ban “{ban}”, under which these ads will not play."
            for ban in bans
            if ban.applies_to(face)
        ]
        if not waived & {None, face.pk} and (day := _first_crowded_day(face, shares, others[face.pk])):
            found.append(
                f"From {day}, {face.code} has too many {industry} ads to keep competitors apart, so some may "
                "lose plays. Choose another screen, or add a separation waiver."
            )
    return found


def _shares_of_industry(contract: Contract, faces: list[Face]) -> dict[int, list[Share]]:
    """By face id, what others of its industry have held or booked."""
    taken = Reservation.objects.blocking().filter(face__in=faces, goal=None)
    current = taken.overlapping(min(face.today() for face in faces), date.max)
    flights = Flight.objects.filter(reservation__in=current).exclude(campaign=contract.campaign_key)
    shares = defaultdict(list)
    for flight in flights.select_related("reservation"):
        if category_key(flight.category) == category_key(contract.advertiser.industry):
            held = flight.reservation
            shares[held.face_id].append(Share(flight.owner, held.start, held.end or date.max, held.slots))
    return shares


def _first_crowded_day(face: Face, ours: list[Share], others: list[Share]) -> date | None:
    """A loop only gets fuller on a day when something starts. Play windows are left out of account."""
    for day in sorted({share.first for share in ours + others}):
        if any(share.first <= day <= share.last for share in ours):
            running = [share for share in ours + others if share.first <= day <= share.last]
            advertisers = len({share.owner for share in running})
            room = room_for_competitors(face.slots, advertisers)
            if advertisers > 1 and sum(share.slots for share in running) > room:
                return day
    return None
