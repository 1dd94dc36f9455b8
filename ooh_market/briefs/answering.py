"""From a brief to the faces that suit it, to three priced plans, and to a proposal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from django.db import transaction
from django.db.models import F

from billboards.inventory.listings import Listing, listings
from billboards.inventory.models import Face, FaceQuerySet
from billboards.occupancy.availability import free_faces
from ooh_market.advertisers.models import Purpose
from ooh_market.briefs.avails import nearest
from ooh_market.briefs.models import Brief
from ooh_market.contracts import approvals, holds, plans
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.totals import Totals, total_up
from ooh_market.orders import signing
from ooh_market.pricing.rules import sold_for
from ooh_market.recommendations import planning
from ooh_market.sites.restrictions import banned_faces
from waypost.accounts.models import User
from waypost.core.models import Installation
from waypost.core.money import format_money, round_money
from waypost.errors import Conflict, Refusal

PLANS_OFFERED = 3
# A title, a goal and a share of the budget. The last two stand in where goals come to the same faces.
APPROACHES = [
    ("Best fit for the client", planning.Goal.FIT, 100),
    ("Most impressions", planning.Goal.IMPRESSIONS, 100),
    ("Widest spread", planning.Goal.SPREAD, 100),
    ("Three quarters of the budget", planning.Goal.FIT, 75),
    ("Half of the budget", planning.Goal.FIT, 50),
]


class Match(NamedTuple):
    face: Listing
    is_bookable: bool
    place: str
    kilometres: float | None


@dataclass(frozen=True)
class Option:
    title: str
    lines: list[ContractLine]
    totals: Totals

    @property
    def face_ids(self) -> str:
        return ",".join(str(line.face_id) for line in self.lines)


def fill_in(brief: Brief, by: User | None) -> None:
    """Give a new brief its advertiser's agency and rep, or else the rep who enters it. Saves nothing."""
    brief.agency = brief.agency or brief.advertiser.agency
    brief.rep = brief.rep or brief.advertiser.rep or brief.buyer.rep or getattr(by, "rep", None)


def matches(brief: Brief, among: FaceQuerySet | None = None) -> list[Match]:
    """The faces in its area and near its places: the nearest first, or else those with most impressions."""
    faces = (Face.objects.all() if among is None else among).filter(is_for_sale=True)
    faces = faces.filter(area=brief.area) if brief.area else faces
    listed = listings(faces.order_by((F("weekly_impressions") / F("slots")).desc(nulls_last=True), "code"))
    dates = brief.first, brief.last
    banned = banned_faces(brief.advertiser.industry, *dates)
    listed = [face for face in listed if face.pk not in banned]
    bookable = {face.pk for face in sold_for(free_faces(listed, *dates), *dates)}
    found = [
        Match(face, face.pk in bookable, *near)
        for face, near in zip(listed, nearest(listed, brief.points), strict=True)
    ]
    if not brief.points:
        return found
    within = [each for each in found if each.kilometres is not None and each.kilometres <= brief.within_km]
    return sorted(within, key=lambda each: each.kilometres or 0)


def options(brief: Brief, found: Sequence[Match]) -> list[Option]:
    """Up to three different plans within the budget. Nothing is saved."""
    if not brief.budget:
        return []
    pricing = Contract(advertiser=brief.advertiser, **plans.usual_terms(brief.advertiser, brief.agency))
    wanted = planning.Brief(
        brief.budget, brief.first, brief.last, among={each.face.pk for each in found if each.is_bookable}
    )
    on_offer = planning.faces_on_offer(brief.advertiser, wanted)
    has_audience = any(each.impressions for each in on_offer)
    offered: dict[frozenset[int], Option] = {}
    for title, goal, percent in APPROACHES:
        if len(offered) == PLANS_OFFERED or (goal == planning.Goal.IMPRESSIONS and not has_audience):
            continue
        aim = replace(wanted, goal=goal, budget=round_money(brief.budget * percent / 100))
        lines = [pick.line for pick in planning.suggest_plan(brief.advertiser, aim, on_offer).picks]
        for line in lines:
            line.contract = pricing
        if lines:
            totals = total_up(lines, Installation.current().tax_percent)
            offered.setdefault(frozenset(line.face_id for line in lines), Option(title, lines, totals))
    return list(offered.values())


@transaction.atomic
def make_plan(brief: Brief, faces: Sequence[Face], total_seen: Decimal | None = None) -> Contract:
    if not faces:
        raise Refusal("Pick a face first, on the map or in the list.")
    plan = plans.start_plan(
        brief.advertiser, brief.name, brief.agency, **{"rep": brief.rep} if brief.rep else {}
    )
    lines = plans.add_faces(plan, faces, brief.first, brief.last)
    if total_seen is not None and (total := total_up(lines, plan.tax_percent).total) != total_seen:
        raise Conflict(f"The total has changed from {format_money(total_seen)} to {format_money(total)}.")
    brief.plans.add(plan)
    return plan


@transaction.atomic
def propose(
    brief: Brief, faces: Sequence[Face], total_seen: Decimal | None = None, *, by: User | None
) -> Contract:
    """Hold the faces, so that their prices stand, and send the proposal to the buyer.

    One that is below a floor is sent when an owner approves it.
    """
    if not brief.buyer.addresses(Purpose.BUYER):
        raise Refusal(f"{brief.buyer} has no buyer to send it to. Give their email address in the brief.")
    plans.lock_advertiser(brief.advertiser)
    plan = make_plan(brief, faces, total_seen)
    holds.hold(plan, by=by)
    approvals.take_or_ask(partial(signing.send, plan, by=by))
    return plan
