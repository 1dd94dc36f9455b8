"""A flexible share of a network: the same slots on each of its screens that can be had."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from billboards.inventory.models import Face
from billboards.occupancy.availability import Calendar
from billboards.occupancy.booking import DAY
from billboards.switching.models import Network
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.estimates import estimate
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.totals import Totals, total_up
from ooh_market.pricing.rules import broken_rule
from waypost.core.models import Installation
from waypost.errors import Conflict


@dataclass(frozen=True)
class NetworkShare:
    network: Network
    totals: Totals
    """Of one slot on each screen that can be had."""


def network_shares(advertiser: Advertiser, first: date, last: date) -> list[NetworkShare]:
    networks = list(Network.objects.prefetch_related("faces"))
    screens = _with_room(list({face for each in networks for face in each.faces.all()}), first, last, 1)
    lines = {face: ContractLine(face=face, start=first, end=last) for face in screens}
    estimate(Contract(advertiser=advertiser), list(lines.values()))
    return [
        NetworkShare(each, total_up([lines[face] for face in each.faces.all() if face in lines], Decimal(0)))
        for each in networks
    ]


def screens_for_share(network: Network, first: date, last: date | None, slots: int) -> list[Face]:
    """Add these to a plan with `is_flexible`."""
    if not (screens := _with_room(list(network.faces.all()), first, last, slots)):
        raise Conflict(f"No screen of {network} has {slots} slot(s) free for those dates.")
    return screens


def _with_room(screens: list[Face], first: date, last: date | None, slots: int) -> list[Face]:
    calendar = Calendar(screens, Installation.current().today() - DAY)
    return [
        screen
        for screen in screens
        if not broken_rule(screen, first, last) and calendar.fits(screen, first, last, slots)
    ]
