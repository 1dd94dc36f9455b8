from decimal import Decimal

import numpy as np

from billboards.delivery.plays import PlayReport, record_plays
from billboards.guarantees.planning import plan_guarantees
from billboards.inventory.models import Face
from ooh_market.campaigns.offers import Brief, make_offer
from ooh_market.campaigns.selling import hold_campaign
from ooh_market.contracts import holds
from tests.billboards.support import at, decide, make_creative, plan
from tests.factories import day, make_advertiser, make_screen

CPM = Decimal(8)
A_DAY = 36_000
"""The whole loop of a `screen`: two hours of 180 plays, at 100 impressions a play."""


def screen(**fields):
    hours = {"opens_at": 10, "closes_at": 12, "spot_seconds": 20}
    return make_screen(**hours | {"weekly_impressions": 7 * A_DAY, "rate": 700} | fields)


def brief(screens, goal, first=1, last=10, **terms):
    return Brief(day(first), day(last), goal, screens=screens, **{"cpm": CPM} | terms)


def most(screens, advertiser=None, **terms):
    return make_offer(advertiser or make_advertiser(), brief(screens, 1000, **terms), with_nearest=False).most


def held(screens, goal, advertiser=None, **terms):
    return hold_campaign(advertiser or make_advertiser(), brief(screens, goal, **terms), by=None)


def campaign(screens, goal, advertiser=None, *, artwork=True, **terms):
    contract = held(screens, goal, advertiser, **terms)
    holds.accept(contract, by=None)
    if artwork:
        creative = make_creative(owner=contract.advertiser.owner_key)
        creative.flights.set([line.flight for line in contract.lines.all()])
    return contract


def plan_everything():
    plan_guarantees()
    plan(*Face.objects.all())


def plays_of(contract, face, days_ahead):
    flights = set(contract.lines.values_list("flight", flat=True))
    spots = decide(face, at(days_ahead, 10), at(days_ahead, 12))
    return int(np.sum([spot.flight_id in flights for spot in spots]))


def show(face, spots):
    """Report them, as a player would once they are over."""
    reports = [
        PlayReport(each.creative.id, each.start, face.spot_seconds) for each in spots if each.flight_id
    ]
    assert record_plays(face, reports).stored == len(reports)
