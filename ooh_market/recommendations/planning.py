"""Plan for me: the best set of bookable faces for a budget, at one slot of each."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from django.db import models, transaction

from billboards.audience.impressions import slot_impressions
from billboards.inventory.listings import Listing, PricedListing, listings
from billboards.inventory.models import Face
from billboards.occupancy.availability import free_faces
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts import plans
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.prices import estimate
from ooh_market.contracts.totals import Totals, total_up
from ooh_market.pricing.quotes import PriceList
from ooh_market.pricing.rules import sold_for
from ooh_market.recommendations.lists import check_dates, explained
from ooh_market.recommendations.ranking import Recommender
from ooh_market.sites.restrictions import banned_faces
from waypost.core.models import Installation
from waypost.core.money import format_money, round_money, smallest_unit
from waypost.errors import Conflict, Refusal
from waypost.learning.globe import KILOMETRES_A_DEGREE

PLACE_KILOMETRES = 1.0


class Goal(models.TextChoices):
    FIT = "fit", "Best fit for my business"
    IMPRESSIONS = "impressions", "Most impressions"
    SPREAD = "spread", "Widest spread"


@dataclass(frozen=True)
class Brief:
    budget: Decimal
    """For everything: media, production and tax."""
    first: date
    last: date
    goal: str = Goal.FIT
    area: str = ""
    pinned: Collection[int] = ()
    """Ids of faces that must be in the plan, whatever their area."""
    dropped: Collection[int] = ()
    among: Collection[int] | None = None
    """Ids of the only faces to choose from."""


@dataclass(frozen=True)
class Pick:
    line: ContractLine
    """Priced, and unsaved."""
    reason: str
    is_pinned: bool

    @property
    def cost(self) -> Decimal:
        assert self.line.price is not None
        return self.line.price + self.line.production_charge


@dataclass(frozen=True)
class Suggestion:
    picks: list[Pick]
    totals: Totals
    left_over: Decimal
    cheapest: Decimal | None
    """With tax, the least that any face on offer costs."""


class OnOffer(NamedTuple):
    """One slot of a face. There may be thousands, so only those that are picked are made into lines."""

    face: Listing
    cost: Decimal
    """With production, before tax."""
    impressions: int | None


def suggest_plan(advertiser: Advertiser, brief: Brief, on_offer: list[OnOffer] | None = None) -> Suggestion:
    """Claims and saves nothing. A face that is priced on request is left out: it could break the budget."""
    from ooh_market.recommendations.selection import choose

    check_dates(brief.first, brief.last)
    if brief.goal not in Goal.values:
        raise Refusal(f"The goal must be one of {', '.join(Goal.values)}.")
    if brief.budget <= 0:
        raise Refusal("The budget must be more than nothing.")
    tax_percent = Installation.current().tax_percent
    offers = faces_on_offer(advertiser, brief) if on_offer is None else on_offer
    faces: list[Any] = [each.face for each in offers]
    ranking = (recommender := Recommender()).rank(advertiser)
    rows = np.array(recommender.history.rows_of(faces), int)
    coin = smallest_unit()
    costs = np.array([int(each.cost / coin) for each in offers], np.int64)
    is_pinned = np.array([face.pk in brief.pinned for face in faces], bool)
    pinned, others = np.flatnonzero(is_pinned), np.flatnonzero(~is_pinned)
    pinned_coins = int(costs[pinned].sum())
    if (to_spend := _coins_before_tax(brief.budget, tax_percent) - pinned_coins) < 0:
        pins_cost = format_money(_with_tax(pinned_coins * coin, tax_percent))
        raise Refusal(f"The pinned faces alone cost {pins_cost}. Unpin one, or raise the budget.")

    values, places = ranking.chances[rows], None
    if brief.goal == Goal.IMPRESSIONS:
        values = np.array([each.impressions or 0 for each in offers], float)
        if offers and not values.any():
            raise Refusal("The audience of these faces is unknown. Choose another goal.")
    elif brief.goal == Goal.SPREAD:
        places = np.unique([_place(face) for face in faces], return_inverse=True)[1]
        places = np.where(np.isin(places, places[pinned]), -1, places)[others]
    most = plans.MAX_LINES - len(pinned)
    chosen = np.append(pinned, others[choose(values[others], costs[others], to_spend, most, places)])

    in_full = Face.objects.in_bulk([faces[each].pk for each in chosen])
    lines = [ContractLine(face=in_full[faces[each].pk], start=brief.first, end=brief.last) for each in chosen]
    estimate(Contract(advertiser=advertiser), lines)
    reasons = explained(ranking, {rows[each]: line.face for each, line in zip(chosen, lines, strict=True)})
    picks = [
        Pick(line, why.reason, line.face_id in brief.pinned) for line, why in zip(lines, reasons, strict=True)
    ]
    totals = total_up(lines, tax_percent)
    cheapest = _with_tax(min(each.cost for each in offers), tax_percent) if offers else None
    return Suggestion(picks, totals, brief.budget - totals.total, cheapest)


@transaction.atomic
def adopt(
    advertiser: Advertiser, faces: Sequence[Face], first: date, last: date, budget: Decimal
) -> Contract:
    """Make these faces the advertiser's current plan. Any other plan is kept, and asking twice makes one."""
    plans.lock_advertiser(advertiser)
    if line := plans.lines_secured(advertiser, first, last).filter(face__in=faces).first():
        raise Conflict(f"You have {line.face} on those dates already. Make the plan again.")
    plan, wanted = plans.current_plan(advertiser), {(face.pk, first, last) for face in faces}
    if plan is None or set(plan.lines.values_list("face", "start", "end")) != wanted:
        plan = plans.start_plan(advertiser, f"Plan for {format_money(budget)}")
        plans.add_faces(plan, faces, first, last)
        plans.make_current(plan)
    totals = total_up(plans.current_lines(plan), plan.tax_percent)
    if totals.unpriced or totals.total > budget:
        raise Conflict("Prices have changed, and those faces no longer fit the budget. Make the plan again.")
    return plan


def faces_on_offer(advertiser: Advertiser, brief: Brief) -> list[OnOffer]:
    dates = brief.first, brief.last
    faces = Face.objects.filter(is_for_sale=True).exclude(pk__in=brief.dropped)
    faces = faces.exclude(pk__in=plans.lines_secured(advertiser, *dates).values("face"))
    faces = faces.exclude(pk__in=banned_faces(advertiser.industry, *dates))
    if brief.area:
        faces = faces.filter(models.Q(area=brief.area) | models.Q(pk__in=brief.pinned))
    if brief.among is not None:
        faces = faces.filter(pk__in=brief.among)
    bookable = free_faces(sold_for(listings(faces, PricedListing), *dates), *dates)
    costs, audiences = PriceList(advertiser).costs(bookable, *dates), slot_impressions(bookable, *dates)
    offers = [
        OnOffer(face, cost, audiences[face.pk]) for face in bookable if (cost := costs[face.pk]) is not None
    ]
    if missing := set(brief.pinned) - {each.face.pk for each in offers}:
        names = ", ".join(map(str, Face.objects.filter(pk__in=missing, is_for_sale=True))) or "A pinned face"
        raise Refusal(
            f"{names} cannot be booked at a known price for these dates. Unpin it, or change the dates."
        )
    return offers


def _with_tax(net: Decimal, tax_percent: Decimal) -> Decimal:
    return net + round_money(net * tax_percent / 100)


def _coins_before_tax(budget: Decimal, tax_percent: Decimal) -> int:
    """The most that stays within the budget once its tax is rounded."""
    coin = smallest_unit()
    coins = int(budget / coin * 100 / (100 + tax_percent)) + 1
    while _with_tax(coins * coin, tax_percent) > budget:
        coins -= 1
    return coins


def _place(face: Listing) -> str:
    """A square on the map or, for a face that is not on it, its area."""
    if face.latitude is None or face.longitude is None:
        return f"area {face.area}" if face.area else f"face {face.pk}"
    degrees = PLACE_KILOMETRES / KILOMETRES_A_DEGREE
    north = face.latitude // degrees
    return f"square {north} {face.longitude * math.cos(math.radians(north * degrees)) // degrees}"
