"""Plan for me: the best set of bookable faces for a budget, at one slot of each."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import numpy as np
from django.db import models, transaction

from billboards.inventory.models import Face
from billboards.occupancy.availability import free_faces
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts import plans
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.prices import estimate
from ooh_market.contracts.totals import Totals, total_up
from ooh_market.pricing.rules import broken_rule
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
        return _cost(self.line)


@dataclass(frozen=True)
class Suggestion:
    picks: list[Pick]
    totals: Totals
    left_over: Decimal
    cheapest: Decimal | None
    """With tax, the least that any face on offer costs."""


def suggest_plan(
    advertiser: Advertiser, brief: Brief, on_offer: list[ContractLine] | None = None
) -> Suggestion:
    """Claims and saves nothing. A face that is priced on request is left out: it could break the budget."""
    from ooh_market.recommendations.selection import choose

    check_dates(brief.first, brief.last)
    if brief.goal not in Goal.values:
        raise Refusal(f"The goal must be one of {', '.join(Goal.values)}.")
    if brief.budget <= 0:
        raise Refusal("The budget must be more than nothing.")
    tax_percent = Installation.current().tax_percent
    lines = lines_on_offer(advertiser, brief) if on_offer is None else on_offer
    ranking = (recommender := Recommender()).rank(advertiser)
    rows = np.array(recommender.history.rows_of([line.face for line in lines]), int)
    coin = smallest_unit()
    costs = np.array([int(_cost(line) / coin) for line in lines], np.int64)
    is_pinned = np.array([line.face_id in brief.pinned for line in lines], bool)
    pinned, others = np.flatnonzero(is_pinned), np.flatnonzero(~is_pinned)
    to_spend = _coins_before_tax(brief.budget, tax_percent) - int(costs[pinned].sum())
    if to_spend < 0:
        pins_cost = total_up([lines[each] for each in pinned], tax_percent).total
        raise Refusal(
            f"The pinned faces alone cost {format_money(pins_cost)}. Unpin one, or raise the budget."
        )

    values, places = ranking.chances[rows], None
    if brief.goal == Goal.IMPRESSIONS:
        values = np.array([line.impressions or 0 for line in lines], float)
        if len(lines) and not values.any():
            raise Refusal("The audience of these faces is unknown. Choose another goal.")
    elif brief.goal == Goal.SPREAD:
        places = np.unique([_place(line.face) for line in lines], return_inverse=True)[1]
        places = np.where(np.isin(places, places[pinned]), -1, places)[others]
    most = plans.MAX_LINES - len(pinned)
    chosen = np.append(pinned, others[choose(values[others], costs[others], to_spend, most, places)])

    reasons = explained(ranking, {rows[each]: lines[each].face for each in chosen})
    picks = [
        Pick(lines[each], why.reason, is_pinned[each]) for each, why in zip(chosen, reasons, strict=True)
    ]
    totals = total_up([pick.line for pick in picks], tax_percent)
    cheapest = total_up([min(lines, key=_cost)], tax_percent).total if lines else None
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


def lines_on_offer(advertiser: Advertiser, brief: Brief) -> list[ContractLine]:
    first, last = brief.first, brief.last
    faces = Face.objects.filter(is_for_sale=True).exclude(pk__in=brief.dropped).defer("notes")
    faces = faces.exclude(pk__in=plans.lines_secured(advertiser, first, last).values("face"))
    faces = faces.exclude(pk__in=banned_faces(advertiser.industry, first, last))
    if brief.area:
        faces = faces.filter(models.Q(area=brief.area) | models.Q(pk__in=brief.pinned))
    allowed = [face for face in faces if brief.among is None or face.pk in brief.among]
    bookable = free_faces([face for face in allowed if not broken_rule(face, first, last)], first, last)
    lines = [ContractLine(face=face, start=first, end=last) for face in bookable]
    estimate(Contract(advertiser=advertiser), lines)
    lines = [line for line in lines if line.price is not None]
    if missing := set(brief.pinned) - {line.face_id for line in lines}:
        names = ", ".join(map(str, Face.objects.filter(pk__in=missing, is_for_sale=True))) or "A pinned face"
        raise Refusal(
            f"{names} cannot be booked at a known price for these dates. Unpin it, or change the dates."
        )
    return lines


def _cost(line: ContractLine) -> Decimal:
    assert line.price is not None
    return line.price + line.production_charge


def _coins_before_tax(budget: Decimal, tax_percent: Decimal) -> int:
    """The most that stays within the budget once its tax is rounded."""
    coin = smallest_unit()
    coins = int(budget / coin * 100 / (100 + tax_percent)) + 1
    while coins * coin + round_money(coins * coin * tax_percent / 100) > budget:
        coins -= 1
    return coins


def _place(face: Face) -> str:
    """A square on the map or, for a face that is not on it, its area."""
    if face.latitude is None or face.longitude is None:
        return f"area {face.area}" if face.area else f"face {face.pk}"
    degrees = PLACE_KILOMETRES / KILOMETRES_A_DEGREE
    north = face.latitude // degrees
    return f"square {north} {face.longitude * math.cos(math.radians(north * degrees)) // degrees}"
