"""Taking an offer, and changing a campaign. In all else it is a hold or contract like any other."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any

from django.db import transaction
from django.utils.formats import date_format

from billboards.inventory.models import Face
from billboards.occupancy.windows import DAY
from ooh_market.advertisers.models import Advertiser
from ooh_market.campaigns.offers import LEAST_GOAL, Brief, check_days, make_offer
from ooh_market.contracts import approvals, holds, plans
from ooh_market.contracts.amendments import numbered
from ooh_market.contracts.bases import PricedBy
from ooh_market.contracts.credit_limits import within_credit
from ooh_market.contracts.flights import share_artwork
from ooh_market.contracts.floors import floored
from ooh_market.contracts.history import lines_of, lock, record
from ooh_market.contracts.models import Billing, Contract, ContractLine
from ooh_market.contracts.prices import share_goal
from ooh_market.contracts.thousands import count_campaigns
from ooh_market.sites.restrictions import check_bans
from waypost.accounts.models import User
from waypost.core.money import format_money
from waypost.errors import Conflict, Refusal


def hold_campaign(
    advertiser: Advertiser,
    brief: Brief,
    name: str = "",
    *,
    by: User | None,
    price_seen: Decimal | None = None,
    is_requested: bool = False,
) -> Contract:
    """Hold the impressions at the offer's price, and perhaps ask the operator to accept.

    At an agreed CPM that needs an owner's approval, it stays an empty plan until it has that, since the
    advertiser can open and hold its plans.
    """
    offer = make_offer(advertiser, brief, with_nearest=False)
    if not offer.fits:
        raise Conflict(f"At most {offer.most:,} impressions can be promised now, not {offer.goal:,}.")
    windows = [window.to_json() for window in brief.windows]
    with transaction.atomic():
        plans.lock_advertiser(advertiser)
        plan = plans.start_plan(advertiser, name or f"{offer.goal:,} impressions", billing=Billing.DELIVERED)
        terms: dict[str, Any] = {
            "screens": [(face, float(weight)) for face, weight in offer.screens.items()],
            "days": (brief.first, brief.last),
            "windows": windows,
            "goal": offer.goal,
            "cpm": offer.cpm,
            "price_seen": price_seen,
            "is_requested": is_requested,
        }
        if brief.cpm:
            approvals.take_or_ask(partial(_hold_at_agreed_cpm, plan, **terms, by=by))
        else:
            fill_and_hold(plan, **terms, by=by)
            plan.lines.update(is_price_agreed=False)  # it follows the rates if it becomes a plan again
    return plan


def fill_and_hold(
    plan: Contract,
    screens: Sequence[tuple[Face, float]],
    days: tuple[date, date],
    windows: list[Any],
    goal: int,
    cpm: Decimal,
    price_seen: Decimal | None,
    is_requested: bool,
    *,
    by: User | None,
) -> None:
    first, last = days
    lines = [
        ContractLine(contract=plan, face=face, start=first, end=last, windows=windows, is_price_agreed=True)
        for face, _ in screens
    ]
    share_goal(lines, goal, cpm, [weight for _, weight in screens])
    ContractLine.objects.bulk_create(lines)
    # The offer took no lock. This does, and sees again that everything fits.
    (holds.request_booking if is_requested else holds.hold)(plan, by=by, price_seen=price_seen)


_hold_at_agreed_cpm = floored("An agreed CPM", is_offer=True)(fill_and_hold)


@floored("Changing the campaign")
@numbered
def change_campaign(
    contract: Contract,
    *,
    goal: int | None = None,
    last: date | None = None,
    added: Sequence[Face] = (),
    by: User | None,
) -> None:
    """Another goal or last day, or more screens, at the same CPM. It is how a campaign at risk is saved."""
    lock(contract, Contract.Status.BOOKED)
    if not (lines := [line for line in lines_of(contract) if line.priced_by == PricedBy.THOUSAND]):
        raise Refusal(f"{contract.reference} is not sold by the impression.")
    like, before = (
        max(lines, key=lambda line: line.end or date.max),
        sum(line.impressions or 0 for line in lines),
    )
    assert like.end and like.cpm is not None
    goal, end, first = goal or before, last or like.end, min(line.start for line in lines)
    new = [face for face in dict.fromkeys(added) if face not in {line.face for line in lines}]
    if (goal, end, new) == (before, like.end, []):
        raise Refusal("That changes nothing. Give another goal or last day, or add a screen.")
    check_days(max(line.start for line in lines), end)
    check_days(first, end)
    if end < max(face.today() for face in (like.face, *new)):
        raise Refusal("That last day has passed. To stop the campaign now, cancel its contract.")
    if unfit := [face.code for face in new if not (face.is_digital and face.is_for_sale)]:
        raise Refusal(f"{unfit[0]} is not a screen on sale.")
    if len(lines) + len(new) > plans.MAX_LINES:
        raise Refusal(f"A campaign has at most {plans.MAX_LINES:,} screens.")
    least = max(sum(each.within_goal for each in count_campaigns([contract.pk])), LEAST_GOAL)
    if goal < least:
        raise Refusal(f"The goal must be at least {least:,}: what has been delivered stays owed.")

    # A screen that was dropped stays so.
    running = [line for line in lines if (line.end or end) >= min(like.end, end)]
    later = [
        ContractLine(face=line.face, start=like.end + DAY, end=end) for line in running if end > like.end
    ]
    for line in running:
        line.end = end
    more = [
        ContractLine(
            contract=contract, face=face, start=max(first, face.today()), end=end, windows=like.windows
        )
        for face in new
    ]
    check_bans(contract.advertiser.industry, [*later, *more])
    share_goal(
        [*lines, *more], goal, like.cpm, [*(line.impressions or 0 for line in lines), *[0] * len(more)]
    )
    contract.change_request = ""
    with within_credit(contract):
        holds.claim(contract, [*lines, *more])
    share_artwork(contract, more)
    detail = (
        f"It is for {goal:,} impressions on {len(lines) + len(more):,} screens by {date_format(end)}, "
        f"at {format_money(like.cpm)} a thousand."
    )
    record(contract, "Campaign changed", detail, by=by)
