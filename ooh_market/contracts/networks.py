"""A flexible share of a network: the same slots on each of its screens that can be had."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from billboards.inventory.models import Face
from billboards.occupancy.availability import Calendar, free_faces
from billboards.occupancy.booking import DAY
from billboards.switching.models import Network
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.estimates import estimate
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.totals import Totals, total_up
from ooh_market.pricing.rules import sold_for
from waypost.core.models import Installation
from waypost.errors import Conflict


@dataclass(frozen=True)
class NetworkShare:
    network: Network
    screen_count: int
    totals: Totals
    """Of one slot on each screen that can be had."""


def network_shares(advertiser: Advertiser, first: date, last: date) -> list[NetworkShare]:
    members, screens_of = Network.faces.through.objects, defaultdict(list)
    for network_id, face_id in members.values_list("network", "face"):
        screens_of[network_id].append(face_id)
    screens = sold_for(list(Face.objects.filter(pk__in=members.values("face"))), first, last)
    lines = {
        face.pk: ContractLine(face=face, start=first, end=last) for face in free_faces(screens, first, last)
    }
    estimate(Contract(advertiser=advertiser), list(lines.values()))
    shares = []
    for network in Network.objects.all():
        its_lines = [lines[pk] for pk in screens_of[network.pk] if pk in lines]
        shares.append(NetworkShare(network, len(screens_of[network.pk]), total_up(its_lines, Decimal(0))))
    return shares


def screens_for_share(network: Network, first: date, last: date | None, slots: int) -> list[Face]:
    """Add these to a plan with `is_flexible`."""
    screens = sold_for(list(network.faces.all()), first, last)
    calendar = Calendar(screens, Installation.current().today() - DAY)
    if not (with_room := [screen for screen in screens if calendar.fits(screen, first, last, slots)]):
        raise Conflict(f"No screen of {network} has {slots} slot(s) free for those dates.")
    return with_room
