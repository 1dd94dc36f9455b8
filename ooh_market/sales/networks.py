"""A flexible share of a network: the same slots on each of its screens that can be had."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from billboards.audience.impressions import IMPRESSION_FIELDS, slot_impressions
from billboards.inventory.models import Face
from billboards.occupancy.availability import Calendar, free_faces
from billboards.occupancy.windows import DAY
from billboards.switching.models import Network
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts.totals import blended_cpm
from ooh_market.pricing.quotes import PRICE_FIELDS, quote_faces
from ooh_market.pricing.rules import RULE_FIELDS, sold_for
from waypost.core.models import Installation
from waypost.errors import Conflict

SCREEN_FIELDS = ("kind", "area", "slots", "daypart_starts", *RULE_FIELDS, *PRICE_FIELDS, *IMPRESSION_FIELDS)


@dataclass(frozen=True)
class NetworkShare:
    """One slot on each screen that can be had."""

    network: Network
    screen_count: int
    free_count: int
    cost: Decimal | None
    """With production, before tax. None if any price is on request."""
    impressions: int | None
    """Of the screens whose audience is known."""
    cpm: Decimal | None


def network_shares(advertiser: Advertiser, first: date, last: date) -> list[NetworkShare]:
    members, screens_of = Network.faces.through.objects, defaultdict(list)
    for network_id, face_id in members.values_list("network", "face"):
        screens_of[network_id].append(face_id)
    screens = list(Face.objects.filter(pk__in=members.values("face")).only(*SCREEN_FIELDS))
    free = free_faces(sold_for(screens, first, last), first, last)
    quotes, audiences = quote_faces(free, first, last, advertiser), slot_impressions(free, first, last)
    shares = []
    for network in Network.objects.all():
        its_free = [pk for pk in screens_of[network.pk] if pk in quotes]
        costs = [quotes[pk].cost for pk in its_free]
        measured = [audience for pk in its_free if (audience := audiences[pk]) is not None]
        shares.append(
            NetworkShare(
                network=network,
                screen_count=len(screens_of[network.pk]),
                free_count=len(its_free),
                cost=None if None in costs else sum(filter(None, costs), Decimal(0)),
                impressions=sum(measured) if measured else None,
                cpm=blended_cpm((quotes[pk].price, audiences[pk]) for pk in its_free),
            )
        )
    return shares


def screens_for_share(network: Network, first: date, last: date | None, slots: int) -> list[Face]:
    """Add these to a plan with `is_flexible`."""
    screens = sold_for(list(network.faces.all()), first, last)
    calendar = Calendar(screens, Installation.current().today() - DAY)
    if not (with_room := [screen for screen in screens if calendar.fits(screen, first, last, slots)]):
        raise Conflict(f"No screen of {network} has {slots} slot(s) free for those dates.")
    return with_room
