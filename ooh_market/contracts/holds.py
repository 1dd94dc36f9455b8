"""From plan to contract: holding the faces, asking for them, and the operator's answer."""

from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal

from django.db import transaction
from django.utils import timezone

from billboards.inventory.models import Face
from billboards.occupancy.booking import Unavailable
from ooh_market.advertisers.models import Advertiser
from ooh_market.contracts import plans
from ooh_market.contracts.flights import save_with_flights
from ooh_market.contracts.history import lines_of, lock, record
from ooh_market.contracts.models import Contract, ContractLine
from ooh_market.contracts.totals import total_up
from waypost.accounts.models import User
from waypost.core.models import Installation
from waypost.core.money import format_money
from waypost.errors import Conflict, Refusal

Status = Contract.Status
LINES_HELD_BEFORE_APPROVAL = 5
OWN_RENEWALS = 1


@transaction.atomic
def hold(
    plan: Contract, *, by: User | None, price_seen: Decimal | None = None, waive_rules: bool = False
) -> None:
    """Claim a plan's faces for a few days, and freeze its prices. Holding it again changes nothing."""
    plans.lock_advertiser(plan.advertiser)
    lock(plan, Status.DRAFT, Status.HOLD, Status.EXPIRED)
    if not plan.is_held:
        _take_hold(plan, price_seen, waive_rules=waive_rules)
        record(plan, "Faces held", plan.assurance, by=by)


@transaction.atomic
def request_booking(plan: Contract, *, by: User | None, price_seen: Decimal | None = None) -> None:
    """Hold the faces, and ask the operator to accept. Asking again changes nothing."""
    plans.lock_advertiser(plan.advertiser)
    lock(plan, Status.DRAFT, Status.HOLD, Status.EXPIRED)
    if plan.is_held:
        _check_price(plan, lines_of(plan), price_seen)
    else:
        _take_hold(plan, price_seen, waive_rules=False)
    if not plan.requested_at:
        plan.requested_at = timezone.now()
        plan.save()
        record(plan, "Booking requested", plan.assurance, by=by)


@transaction.atomic
def request_face(
    advertiser: Advertiser,
    face: Face,
    first: date,
    last: date,
    *,
    by: User | None,
    price_seen: Decimal | None = None,
) -> Contract:
    """Ask for one slot of one face in a single step. Asking again gives the same contract."""
    plans.lock_advertiser(advertiser)
    if earlier := plans.lines_secured(advertiser, first, last).filter(face=face).first():
        if (earlier.start, earlier.end) == (first, last):
            return earlier.contract
        raise Conflict(
            f"You have {face} on some of those days already, in {earlier.contract.reference}. "
            "Choose other dates, or add it to a plan if you want another slot."
        )
    plan = plans.start_plan(advertiser, face.title)
    plans.add_faces(plan, [face], first, last)
    request_booking(plan, by=by, price_seen=price_seen)
    return plan


@transaction.atomic
def renew_hold(contract: Contract, *, by: User | None) -> None:
    lock(contract, Status.HOLD)
    if not contract.is_held:
        raise Conflict("The hold has run out. Hold the faces again, if they are still free.")
    if contract.hold_renewals >= OWN_RENEWALS and not (by and by.is_staff):
        raise Refusal("The hold was renewed already. Ask us if you need more time.")
    contract.hold_renewals += 1
    _start_clock(contract)
    claim(contract, lines_of(contract))
    record(contract, "Hold renewed", contract.assurance, by=by)


@transaction.atomic
def release(contract: Contract, *, by: User | None) -> None:
    """Free the faces, and make it a plan that can be edited again."""
    lock(contract, Status.HOLD, Status.EXPIRED, Status.DECLINED)
    contract.status, contract.hold_expires_at, contract.requested_at = Status.DRAFT, None, None
    claim(contract, lines_of(contract))
    record(contract, "Back to a plan", "The faces are free for others.", by=by)


@transaction.atomic
def accept(contract: Contract, *, by: User | None, waive_rules: bool = False) -> None:
    """Make it a contract. After a hold has run out, that works only if its faces are still free."""
    lock(contract, Status.DRAFT, Status.HOLD, Status.EXPIRED, Status.BOOKED)
    if contract.is_booked:
        return
    if not contract.advertiser.is_approved:
        raise Refusal(f"Approve {contract.advertiser} first.")
    lines = _lines_to_sell(contract, check_rules=not (waive_rules or contract.is_held))
    if unpriced := [line.face.code for line in lines if line.price is None]:
        raise Refusal(f"Set a price for {', '.join(unpriced)} first.")
    if not waive_rules and (late := [line.face.code for line in lines if line.start < line.face.today()]):
        raise Refusal(f"The first day of {', '.join(late)} has passed. Change the dates, or waive the rules.")
    contract.status, contract.hold_expires_at, contract.booked_at = Status.BOOKED, None, timezone.now()
    claim(contract, lines)
    record(contract, "Booking confirmed", "The next step is the artwork.", by=by)


@transaction.atomic
def decline(contract: Contract, reason: str = "", *, by: User | None) -> None:
    lock(contract, Status.HOLD, Status.EXPIRED)
    contract.status = Status.DECLINED
    claim(contract, lines_of(contract))
    record(contract, "Request declined", reason, by=by)


def claim(contract: Contract, lines: Sequence[ContractLine]) -> None:
    """Save the contract and its lines, with a refusal that is fit for an advertiser to read."""
    contract.save()
    try:
        save_with_flights(lines)
    except Unavailable as unavailable:
        taken = {clash.wanted.face_id for clash in unavailable.clashes}
        raise plans.not_free([line for line in lines if line.face_id in taken]) from unavailable


def _take_hold(plan: Contract, price_seen: Decimal | None, *, waive_rules: bool) -> None:
    lines = _lines_to_sell(plan, check_rules=not waive_rules)
    _check_standing(plan.advertiser, len(lines))
    _check_price(plan, lines, price_seen)
    plan.status, plan.requested_at = Status.HOLD, None
    _start_clock(plan)
    claim(plan, lines)


def _lines_to_sell(contract: Contract, *, check_rules: bool) -> list[ContractLine]:
    if not (lines := plans.current_lines(contract)):
        raise Refusal("The plan is empty. Add a face first.")
    if check_rules:
        plans.check_rules(contract, lines)
    return lines


def _check_standing(advertiser: Advertiser, wanted: int) -> None:
    """Anyone can sign up, so a newcomer cannot take much off the market."""
    if advertiser.is_approved:
        return
    if advertiser.status == Advertiser.Status.DECLINED:
        raise Refusal(f"{advertiser} was declined, and cannot hold faces.")
    if not advertiser.has_confirmed_address():
        raise Refusal("Confirm your email address first, with the link that we sent you.")
    held = ContractLine.objects.filter(contract__in=advertiser.contracts.on_hold()).count()
    if held + wanted > LINES_HELD_BEFORE_APPROVAL:
        raise Refusal(f"Until your account is approved, you can hold {LINES_HELD_BEFORE_APPROVAL} faces.")


def _check_price(plan: Contract, lines: Sequence[ContractLine], seen: Decimal | None) -> None:
    if seen is not None and (price := total_up(lines, plan.tax_percent).quoted) != seen:
        raise Conflict(
            f"The price changed from {format_money(seen)} to {format_money(price)}. Check it again."
        )


def _start_clock(contract: Contract) -> None:
    contract.hold_expires_at = timezone.now() + timedelta(days=Installation.current().hold_days)
    contract.hold_warned = False
